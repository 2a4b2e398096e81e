#include <ATen/CPUGeneratorImpl.h>
#include <ATen/Parallel.h>
#include <torch/csrc/jit/serialization/import.h>

#include <clocale>
#include <sstream>
#include <thread>

#include "support/tables.h"

// The library inside somebody else's program.
namespace architope::test {
namespace {

std::ptrdiff_t entries_in(const std::filesystem::path& folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

// First, since a pool that another test started would stay.
TEST(Guest, OnOneThreadItStartsNoOther) {
  const Folder folder;
  Options options = brief_options();
  options.data = folder.save("table.csv", pattern("smooth", 3000));
  at::set_num_threads(2);
  const auto before = entries_in("/proc/self/task");
  fit(read_training_table(options), options);
  EXPECT_EQ(entries_in("/proc/self/task"), before);
}

TEST(Guest, CallersOnTwoThreadsGetTheSameModelAndTheHostKeepsItsThreadsAndGenerator) {
  at::set_num_threads(3);
  const Tensor generator = at::detail::getDefaultCPUGenerator().get_state();
  const Table table = pattern("smooth", 1500);
  const auto threads_of_a_newcomer = [] {
    int count = 0;
    std::jthread([&] { count = at::get_num_threads(); }).join();
    return count;
  };
  std::array<std::string, 2> models;
  const auto run = [&](int i) {
    Context context;
    context.progress = [&](const std::string&, double) { EXPECT_EQ(threads_of_a_newcomer(), 3); };
    models[i] = model_to_bytes(fit(table, brief_options(), context));
    EXPECT_EQ(at::get_num_threads(), 3);
  };
  {
    const std::jthread other(run, 1);
    run(0);
  }
  EXPECT_TRUE(models[0] == models[1]);
  EXPECT_TRUE(generator.equal(at::detail::getDefaultCPUGenerator().get_state()));
}

TEST(Guest, WritesNoFileUnasked) {
  const Folder folder;
  const auto home = std::filesystem::current_path();
  std::filesystem::current_path(folder / "");
  const Table table = pattern("oblique", 600);
  const Model model = fit(table, brief_options("part"));
  refit(model, table, {.part = {"p1"}});
  compare(table, brief_options("part"));
  evaluate(model, table);
  std::filesystem::current_path(home);
  EXPECT_EQ(entries_in(folder / ""), 0);
}

TEST(Guest, ACancelledFitStopsWithinItsJobAndWritesNoModel) {
  const Folder folder;
  Options options{.out = folder / "model", .target = {"y"}};
  options.candidates = Json::parse(R"([{"epochs": 1000000}, {"epochs": 999999}])");  // Hours.
  std::stop_source source;
  std::jthread canceller;
  Context context{.stop = source.get_token()};
  context.progress = [&](const std::string&, double) {
    canceller = std::jthread([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      source.request_stop();
    });
  };
  EXPECT_THROW(fit(pattern("smooth", 2000), options, context), Cancelled);
  EXPECT_EQ(entries_in(folder / ""), 0);
  EXPECT_NO_THROW(fit(pattern("smooth", 50), brief_options()));
}

/// Sets C++'s numbers to German ones, and C's whole locale too if this machine can make it.
class GermanLocale {
 public:
  GermanLocale() {
    struct Marks : std::numpunct<char> {
      [[nodiscard]] char do_decimal_point() const override { return ','; }
      [[nodiscard]] char do_thousands_sep() const override { return '.'; }
      [[nodiscard]] std::string do_grouping() const override { return "\3"; }
    };
    std::locale::global(std::locale(std::locale::classic(), new Marks));
    shell("localedef -i de_DE -f UTF-8 " + folder_ / "de");
    setenv("LOCPATH", (folder_ / "").c_str(), 1);
    std::setlocale(LC_ALL, "de");
    unsetenv("LOCPATH");
  }
  ~GermanLocale() { std::locale::global(std::locale::classic()); }

 private:
  Folder folder_;
};

TEST(Guest, TheHostsLocaleChangesNothingAndStaysAsItWas) {
  const Folder folder;
  const std::string dates = folder.save("dates.csv", "day,x\n03-May-2021,1.5\n14-Dec-2021,2.5\n");
  const Table table = pattern("boxes", 5000);
  Options options = brief_options("auto");
  options.drop = {"part"};
  const Model plain = fit(table, options);
  ASSERT_EQ(plain.network->partition()->kind(), "boxes");
  const std::vector<double> days = read_table(dates).column("day").values;
  std::istringstream script;
  {
    const GermanLocale german;
    const std::string c_locale = std::setlocale(LC_ALL, nullptr);
    EXPECT_TRUE(model_to_bytes(fit(table, options)) == model_to_bytes(plain));
    EXPECT_EQ(read_table(dates).column("day").values, days);
    script.str(export_to_bytes(plain, ExportFormat::torchscript));
    EXPECT_EQ((std::ostringstream() << 1024.5).str(), "1.024,5");
    EXPECT_EQ(std::setlocale(LC_ALL, nullptr), c_locale);
  }
  c10::Dict<std::string, Tensor> numbers;
  for (const Input& input : plain.schema.inputs)
    numbers.insert(input.name, to_tensor(table.column(input.name).values));
  const c10::IValue exported = torch::jit::load(script).forward(
      {numbers, c10::Dict<std::string, std::vector<std::string>>()});
  EXPECT_LT(gap(exported.toTensor(), plain.predict(table).values), 1e-4);
}

}  // namespace
}  // namespace architope::test
