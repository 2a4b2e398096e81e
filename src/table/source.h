#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "architope/table.h"

namespace architope::table_detail {

class Input;

/// A column to be read, and what is known of it beforehand.
struct Request {
  std::size_t index = 0;  ///< In the header.
  std::string name;
  std::optional<ColumnKind> kind;
  std::optional<ColumnFormat> known;
  bool target = false;
  bool lenient = false;   ///< Stray words are missing.
  bool verbatim = false;  ///< Text, neither trimmed nor ever missing.
};

/// Some rows of one column: text, or values of `kind` where the file has types.
struct Cells {
  ColumnKind kind = ColumnKind::category;
  std::vector<std::string_view> text;
  std::vector<double> values;
  std::string_view unit;  ///< Of those values.
  Zone zone = Zone::unknown;
};

struct Block {
  std::vector<Cells> columns;                       ///< One for each request.
  std::vector<std::int64_t> lines;                  ///< Where each row starts in the file, from 1.
  std::vector<std::shared_ptr<const void>> owners;  ///< Of the text.
};

/// A file format, as a header and blocks of cells.
class BlockSource {
 public:
  virtual ~BlockSource() = default;
  /// At least one row, or nothing at the end.
  virtual std::optional<Block> next(std::span<const Request> requests) = 0;

  std::vector<std::string> names;  ///< Trimmed; empty for an unnamed column.
  char separator = 0;              ///< 0 for a file that has rows, not lines.
};

/// CSV or TSV, compressed or not.
std::unique_ptr<BlockSource> open_delimited(const std::shared_ptr<Input>& input,
                                            const ReadOptions& options);

/// Parquet or Arrow; null if `input` is neither.
std::unique_ptr<BlockSource> open_columnar(const std::shared_ptr<Input>& input);

/// Of Parquet files.
std::unique_ptr<BlockSource> open_folder(const std::filesystem::path& folder);

std::unique_ptr<BlockSource> open_batches(const ArrowTable& table);

}  // namespace architope::table_detail
