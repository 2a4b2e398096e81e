#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "table/input.h"

namespace architope::table_detail {

/// A window on a text file, decompressed and in UTF-8, that knows its line.
class TextBuffer {
 public:
  TextBuffer(const std::shared_ptr<Input>& input, const std::string& encoding);
  /// The next whole lines, about `kMaxRowBytes` of them, valid until the next call. Empty only at
  /// the end.
  std::string_view lines();
  void skip(std::size_t bytes);
  [[nodiscard]] std::int64_t line() const { return line_; }
  [[nodiscard]] const std::string& file() const { return file_; }
  /// Reports that `lines` does not hold one whole row.
  [[noreturn]] void refuse_row() const;

 private:
  void append_chunk();
  [[noreturn]] void refuse_encoding(std::size_t offset) const;

  std::string file_, encoding_, text_, undecoded_;
  std::shared_ptr<arrow::io::InputStream> stream_;
  std::shared_ptr<void> converter_;
  std::int64_t line_ = 1;
  bool ended_ = false;
};

/// Counts LF, CR and CRLF.
std::int64_t count_line_ends(std::string_view text);

}  // namespace architope::table_detail
