#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <cstdlib>

#include "architope/table.h"
#include "table/files.h"

namespace architope::table_test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsNan;

/// A folder of the test's own, and ways to read text as if from a file in it.
class Scratch : public testing::Test {
 protected:
  Scratch() {
    auto pattern = testing::TempDir() + "architope-XXXXXX";
    folder = ::mkdtemp(pattern.data());
  }
  ~Scratch() override { std::filesystem::remove_all(folder); }

  std::filesystem::path save(std::string_view bytes, const std::string& name = "t.csv") {
    write_file(folder / name, bytes);
    return folder / name;
  }
  Table read(std::string_view bytes, ReadOptions options = {}) {
    options.warn = [this](const std::string& message) { warnings.push_back(message); };
    return read_table(save(bytes), options);
  }
  Column first(std::string_view bytes, const ReadOptions& options = {}) {
    return read(bytes, options).columns.at(0);
  }
  std::string refusal(std::string_view bytes, const ReadOptions& options = {}) {
    try {
      read(bytes, options);
    } catch (const DataError& error) {
      return error.what();
    }
    return "no error";
  }
  [[nodiscard]] auto files() const {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  }

  std::filesystem::path folder;
  std::vector<std::string> warnings;
};

inline std::string repeated(std::string_view text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

}  // namespace architope::table_test
