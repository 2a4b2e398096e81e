#pragma once

#include <arrow/csv/options.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace architope::table_detail {

arrow::csv::ParseOptions csv_syntax(char separator);

/// One row of delimited text.
struct Row {
  std::vector<std::string> cells;
  std::size_t end = 0;  ///< In bytes, past its line end.

  /// The number of cells up to the last one that is not blank.
  [[nodiscard]] std::size_t used() const;
  /// Whether this differs from `header` in width by blank cells at most.
  [[nodiscard]] bool fits(const Row& header) const;
};

/// The first row of `text`, if it is there whole.
std::optional<Row> split_row(std::string_view text, char separator);

/// Arrow takes the quotes of `a, "b"` for text, because of the space.
std::string_view without_late_quotes(std::string_view cell);

/// Whether `cell` has more than digits and the signs of a number or a date.
bool is_word(std::string_view cell);

struct Header {
  char separator = ',';
  Row row;
  std::vector<std::string> first;  ///< The first row of data, which may end in more separators.
};

/// The separator and the row, below any titles, that hold the most of `wanted` and look most like
/// the top of a table. Nothing if `text` has no row.
std::optional<Header> find_header(std::string_view text, std::span<const std::string> wanted);

}  // namespace architope::table_detail
