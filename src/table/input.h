#pragma once

#include <arrow/io/interfaces.h>
#include <arrow/result.h>

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

namespace architope::table_detail {

/// How messages call a file.
inline std::string input_name(const std::filesystem::path& path) {
  return path == "-" ? "standard input" : path.string();
}

/// The bytes of a file, a pipe or "-" (standard input). Every failure is a DataError.
class Input : public arrow::io::InputStream {
 public:
  explicit Input(const std::filesystem::path& path);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool starts_with(std::string_view magic) const { return head_.starts_with(magic); }
  std::string read_rest();
  /// Goes back to the start. A pipe is first copied to a temporary file, so for a pipe the first
  /// call must precede reading.
  void rewind();
  std::shared_ptr<arrow::io::RandomAccessFile> random_access();

  arrow::Result<std::int64_t> Read(std::int64_t size, void* out) override;
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t size) override;
  arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return {}; }
  bool closed() const override { return false; }

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
  std::size_t read(char* out, std::size_t size);
  void require(bool succeeded) const;

  std::string name_, head_;  // `file_` always stands past `head_`.
  File file_;
  std::size_t position_ = 0;
  bool seekable_ = false;
};

/// Turns a failure of Arrow's into a DataError about the file `name`.
void check(const arrow::Status& status, std::string_view name);

template <typename T>
T checked(arrow::Result<T> result, std::string_view name) {
  check(result.status(), name);
  return result.MoveValueUnsafe();
}

}  // namespace architope::table_detail
