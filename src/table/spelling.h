#pragma once

#include "table/missing.h"
#include "table/source.h"

namespace architope::table_detail {

/// What the columns of one file share.
struct FileContext {
  std::string file;
  char separator = 0;
  char decimal_mark = 0;  ///< The user's, or the one that the unambiguous columns agree on, or 0.
  ReadOptions options;
  MissingValues missing{options.missing};
};

/// Some rows of one column as trimmed text, with all that a message about them needs.
struct ColumnText {
  const FileContext& context;
  const Request& request;
  std::span<const std::string_view> cells;
  std::span<const std::int64_t> lines;

  /// `sales.csv, line 412, column "price"`
  [[nodiscard]] std::string place(std::size_t row) const;
  /// A DataError of the place, the cell and `problem`.
  [[noreturn]] void refuse(std::size_t row, std::string_view problem) const;
};

/// How a column writes its values.
struct Spelling {
  ColumnKind kind = ColumnKind::number;
  char decimal_mark = '.';
  std::string unit;
  bool percent = false;  ///< Whether 12% is 0.12.
  std::string date_format;
  bool settled = true;  ///< False while the cells would read the same under another spelling.
  std::string warning;

  /// Nothing if the cell is not so spelled. Not for text. A date sets `zone`.
  [[nodiscard]] std::optional<double> parse(std::string_view cell, Zone* zone = nullptr) const;
};

/// The one spelling of all the cells, of `kind` if that is given. Stray cells and ambiguity are
/// DataErrors.
Spelling choose_spelling(const ColumnText& column, std::optional<ColumnKind> kind);

/// The only decimal mark under which all the cells are numbers, or 0.
char proven_decimal_mark(const ColumnText& column);

/// "a number", "a date" or "a time".
std::string_view noun(ColumnKind kind);

}  // namespace architope::table_detail
