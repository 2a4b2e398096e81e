#pragma once

#include <gmock/gmock.h>

#include "architope/workflow.h"

namespace architope::test {

using testing::HasSubstr;

/// A folder of the test's own, removed when it ends.
class Folder {
 public:
  Folder();
  ~Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  std::string operator/(const std::string& name) const { return path_ / name; }
  /// Writes a file, and returns its path.
  std::string save(const std::string& name, std::string_view bytes) const;
  std::string save(const std::string& name, const Table& table) const;

 private:
  std::filesystem::path path_;
};

/// The message of the `Error` that `body` throws, or "no error".
template <class Error>
std::string refusal(const std::function<void()>& body) {
  try {
    body();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

/// The largest difference between two tensors; infinite if their shapes differ or one holds a NaN.
double gap(const Tensor& first, const Tensor& second);

/// `generate`'s table: x1 to x3, `part` and `y`.
Table pattern(const std::string& kind, int rows, int parts = 3, int seed = 1);

/// Options under which `fit` and `compare` take a moment, with `y` as the target.
Options brief_options(const std::string& partition = "none");

struct Finished {
  int code = 0;
  std::string out, err;
};

/// Runs a shell line, in which `architope` is the command that was built.
Finished shell(const std::string& line);

/// The first `count` rows, each three times, so that none of their labels is too rare to store.
inline Rows thrice(int count) {
  Rows rows;
  for (int i = 0; i < 3 * count; ++i) rows.push_back(i / 3);
  return rows;
}

/// A table of the real data, or an empty string where they are absent.
std::string real_data(const std::string& name);

}  // namespace architope::test
