#pragma once

#include <fmt/format.h>

#include "support/support.h"
#include "table/files.h"

namespace architope::test {

/// A folder in which commands run. It holds data.csv, and small.json for a quick `compare`.
struct Workspace : Folder {
  Workspace() {
    save("data.csv", pattern("oblique", 400));
    save("small.json", R"({
      "target": "y", "partition": "part", "trials": 6, "threads": 1, "search": "exhaustive",
      "models": [{"name": "m", "partitioned": true,
                  "space": {"height": [20, 30, 40], "epochs": 150, "rate": [0.01, 0.03]}}]})");
  }

  [[nodiscard]] std::string inside(const std::string& line) const {
    return fmt::format("cd '{}' && {}", *this / "", line);
  }
  [[nodiscard]] Finished run(const std::string& line) const { return shell(inside(line)); }
  [[nodiscard]] std::string bytes(const std::string& name) const { return read_file(*this / name); }
  [[nodiscard]] bool has(const std::string& name) const {
    return std::filesystem::exists(*this / name);
  }
};

}  // namespace architope::test
