#include "support/support.h"

#include <fmt/format.h>

#include <cstdlib>

#include "table/files.h"

namespace architope::test {

// The tests expect messages as the command words them.
const bool kAsFlags = (set_option_style(OptionStyle::flag), true);

Folder::Folder() {
  std::string name = testing::TempDir() + "architope-XXXXXX";
  path_ = ::mkdtemp(name.data());
}

Folder::~Folder() { std::filesystem::remove_all(path_); }

std::string Folder::save(const std::string& name, std::string_view bytes) const {
  write_file(path_ / name, bytes);
  return path_ / name;
}

std::string Folder::save(const std::string& name, const Table& table) const {
  TableWriter writer(path_ / name);
  writer.write(table.columns);
  writer.commit();
  return path_ / name;
}

double gap(const Tensor& first, const Tensor& second) {
  if (first.sizes() != second.sizes()) return INFINITY;
  if (first.numel() == 0) return 0;
  const auto largest = (first.to(at::kDouble) - second.to(at::kDouble)).abs().max().item<double>();
  return std::isnan(largest) ? INFINITY : largest;
}

Table pattern(const std::string& kind, int rows, int parts, int seed) {
  return generate({.seed = seed, .kind = kind, .rows = rows, .columns = 3, .parts = parts});
}

Options brief_options(const std::string& partition) {
  return {.target = {"y"}, .partition = partition, .trials = 2, .effort = "quick", .threads = 1};
}

Finished shell(const std::string& line) {
  const Folder folder;
  const std::string script =
      fmt::format("PATH='{}':$PATH; ({}) >'{}' 2>'{}'",
                  std::filesystem::path(ARCHITOPE_COMMAND).parent_path().string(), line,
                  folder / "out", folder / "err");
  const int status = std::system(script.c_str());  // NOLINT(bugprone-command-processor)
  return {WEXITSTATUS(status), read_file(folder / "out"), read_file(folder / "err")};
}

std::string real_data(const std::string& name) {
  const char* stated = std::getenv("ARCHITOPE_DATA");
  const std::filesystem::path folder =
      stated != nullptr ? stated : ARCHITOPE_SOURCE "/../shared/data";
  return std::filesystem::exists(folder / name) ? (folder / name).string() : "";
}

}  // namespace architope::test
