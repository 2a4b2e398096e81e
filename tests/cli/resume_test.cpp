#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "cli/workspace.h"

namespace architope::test {
namespace {

constexpr const char* kResumed = "Going on from";

/// A program that runs while the test watches its files. What it prints goes to the file "log".
class Process {
 public:
  Process(const Workspace& work, const std::string& line) {
    std::string script = work.inside("exec " + line + " > log 2>&1");
    std::string name = "sh", flag = "-c";
    std::array<char*, 4> words = {name.data(), flag.data(), script.data(), nullptr};
    // A program that was started in the background ignores SIGINT, and so would its children.
    std::signal(SIGINT, SIG_DFL);
    ended_ = posix_spawnp(&id_, "sh", nullptr, nullptr, words.data(), environ) != 0;
  }

  /// Returns false if it ends first.
  bool runs_until(const std::function<bool()>& condition) {
    while (!ended_ && !condition()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      ended_ = waitpid(id_, &status_, WNOHANG) != 0;
    }
    return !ended_;
  }
  [[nodiscard]] pid_t id() const { return id_; }
  bool fails() {
    return !runs_until([] { return false; }) && status_ != 0;
  }

 private:
  pid_t id_ = 0;
  int status_ = 0;
  bool ended_ = false;
};

/// A shell line that each of some ranks runs, over this machine's loopback.
std::string launched(int ranks, const std::string& line) {
  return fmt::format(
      "'{0}' --allow-run-as-root -n {1} --host localhost:{1} --bind-to none --mca pml ob1 "
      "--mca btl self,tcp --mca btl_tcp_if_include lo --mca memory ^patcher sh -c '{2}'",
      ARCHITOPE_MPIRUN, ranks, line);
}

struct Search {
  std::string name, arguments, model, journal;
  int blocks;  ///< Of 512 bytes: room for some of its jobs, and not for all.
};

void PrintTo(const Search& search, std::ostream* out) { *out << search.name; }

class Resuming : public testing::TestWithParam<Search> {
 protected:
  /// The model of a run that nothing disturbs.
  static const std::string& undisturbed() {
    static std::map<std::string, std::string> models;
    std::string& model = models[GetParam().name];
    if (!model.empty()) return model;
    const Workspace own;
    const Finished done = own.run(command());
    EXPECT_EQ(done.code, 0) << done.err;
    EXPECT_THAT(done.err, testing::Not(HasSubstr(kResumed)));
    return model = own.bytes(GetParam().model);
  }

  static std::string command() {
    return fmt::format("'{}' {} {}", ARCHITOPE_COMMAND, GetParam().name, GetParam().arguments);
  }

  /// Three ranks on this machine's loopback. Each writes its process id to rank0, rank1 or rank2.
  /// Open MPI's patcher would overwrite AddressSanitizer's mmap.
  static std::string on_ranks() {
    return launched(3, fmt::format("echo $$ > rank$OMPI_COMM_WORLD_RANK; exec {}", command()));
  }

  [[nodiscard]] std::uintmax_t journaled() const {
    std::error_code absent;
    const auto size = std::filesystem::file_size(work / GetParam().journal, absent);
    return absent ? 0 : size;
  }

  [[nodiscard]] Finished run_on_a_small_disk() const {
    return work.run(fmt::format("ulimit -f {}; {}", GetParam().blocks, command()));
  }

  void expect_to_resume(const std::string& line) const {
    const Finished done = work.run(line);
    ASSERT_EQ(done.code, 0) << done.err;
    EXPECT_THAT(done.err, HasSubstr(kResumed));
    EXPECT_TRUE(work.bytes(GetParam().model) == undisturbed());
    EXPECT_FALSE(work.has(GetParam().journal));
  }

  const Workspace work;
};

TEST_P(Resuming, ARunKilledAtManyPointsEndsWithTheSameModel) {
  int kills = 0;
  // Each run gets a little further, on another number of threads, until one writes the model.
  for (std::uintmax_t stride = 1; !work.has(GetParam().model); stride = 2 * stride + 2000) {
    const std::uintmax_t point = journaled() + stride;
    Process process(work, fmt::format("{} --threads {}", command(), 1 + kills % 2));
    if (!process.runs_until([&] { return journaled() >= point || work.has(GetParam().model); })) {
      ASSERT_FALSE(process.fails()) << work.bytes("log");
      break;
    }
    kill(process.id(), kills % 3 == 2 ? SIGINT : SIGKILL);
    kills += static_cast<int>(process.fails());
  }
  EXPECT_GE(kills, 4);
  EXPECT_TRUE(work.bytes(GetParam().model) == undisturbed());
  if (work.has(GetParam().journal)) expect_to_resume(command());
}

TEST_P(Resuming, AFullDiskIsAnErrorAndLosesNoFinishedJob) {
  const Finished full = run_on_a_small_disk();
  EXPECT_EQ(full.code, 1);
  EXPECT_THAT(full.err, HasSubstr("repeat the command"));
  EXPECT_FALSE(work.has(GetParam().model));
  expect_to_resume(command());
}

TEST_P(Resuming, OneChangedCellReusesNothing) {
  const std::string data = work.bytes("data.csv");
  Table changed = read_table(work / "data.csv");
  changed.columns[0].values[7] += 1e-3;
  work.save("data.csv", changed);
  ASSERT_EQ(run_on_a_small_disk().code, 1);
  ASSERT_GT(journaled(), 0);

  work.save("data.csv", data);
  const Finished done = work.run(command());
  EXPECT_THAT(done.err, testing::Not(HasSubstr(kResumed)));
  EXPECT_TRUE(work.bytes(GetParam().model) == undisturbed());
}

TEST_P(Resuming, RanksGiveTheSameModelAfterOneOfThemIsLost) {
  if (std::string_view(ARCHITOPE_MPIRUN).empty()) GTEST_SKIP() << "Built without MPI";
  Process process(work, on_ranks());
  ASSERT_TRUE(process.runs_until([&] { return journaled() > 20'000; })) << work.bytes("log");
  kill(std::stoi(work.bytes("rank2")), SIGKILL);
  EXPECT_TRUE(process.fails());
  expect_to_resume(on_ranks());
}

TEST(Ranks, AStaleCopyOfTheTableIsRefused) {
  if (std::string_view(ARCHITOPE_MPIRUN).empty()) GTEST_SKIP() << "Built without MPI";
  const Workspace work;
  work.save("0.csv", pattern("oblique", 400));
  for (const int rows : {400, 900}) {
    work.save("1.csv", pattern("oblique", rows, 3, 2));
    const Finished done = work.run(
        launched(2, "architope fit $OMPI_COMM_WORLD_RANK.csv --target y --effort quick --out m"));
    EXPECT_THAT(done.err, HasSubstr("do not hold the same data"));
    EXPECT_FALSE(work.has("m"));
  }
}

TEST(Ranks, EachPredictsItsOwnFileAndTasksWithoutMpiAreRefused) {
  if (std::string_view(ARCHITOPE_MPIRUN).empty()) GTEST_SKIP() << "Built without MPI";
  const Workspace work;
  const std::string fit = "architope fit data.csv --target y --effort quick --out m";
  EXPECT_THAT(work.run("PMI_SIZE=2 " + fit).err, HasSubstr("ARCHITOPE_NO_MPI"));
  ASSERT_EQ(work.run("SLURM_STEP_NUM_TASKS=2 ARCHITOPE_NO_MPI=1 " + fit).code, 0);
  ASSERT_EQ(
      work.run(launched(2, "architope predict m data.csv --out $OMPI_COMM_WORLD_RANK.out")).code,
      0);
  EXPECT_EQ(work.bytes("0.out"), work.bytes("1.out"));
}

INSTANTIATE_TEST_SUITE_P(Command, Resuming,
                         testing::Values(Search{"compare", "data.csv --config small.json --out out",
                                                "out/models/m.architope", "out/compare.journal",
                                                100},
                                         Search{"fit", "data.csv --target y --effort quick --out m",
                                                "m", "m.journal", 1000}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace architope::test
