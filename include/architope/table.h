#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "architope/error.h"

struct ArrowArrayStream;

namespace architope {

enum class ColumnKind {
  number,
  category,  ///< Labels, such as names of regions.
  date,      ///< A date, with or without a time, as Unix seconds.
  time,      ///< A time of day, as seconds after midnight.
};

/// Whether dates say where their clock stands.
enum class Zone { unknown, none, utc, offset };

/// What a column is, and how its file spelled it. A model keeps these as defaults for later files.
struct ColumnFormat {
  std::string name;
  ColumnKind kind = ColumnKind::number;
  std::string date_format;  ///< strptime notation; empty unless dates were read from text.
  char decimal_mark = '.';
  bool percent = false;  ///< Whether 12% stood for 0.12.
  std::string unit;      ///< Of its numbers, such as "%", "$" or "kg"; "s" for durations.
  char separator = 0;    ///< Of the file that showed `decimal_mark`; 0 if none did.
  bool lenient = false;  ///< Whether words among its numbers are missing values.
  bool has_na = false;   ///< Of a known column: whether "NA" is one of its labels.
  Zone zone = Zone::unknown;
  int first_year = 0;  ///< Of a known column: where the century of two-digit years starts.
};

struct Column : ColumnFormat {
  std::vector<double> values;       ///< NaN where missing; for a category, an index into `labels`.
  std::vector<std::string> labels;  ///< Distinct, in order of first appearance.
};

struct Table {
  std::string source = "the table";  ///< The file's name, for messages.
  std::vector<Column> columns;
  std::vector<Column> kept;  ///< The columns of `ReadOptions::keep`, as text, cell for cell.
  std::vector<std::string> warnings;  ///< Those that `read_table` gave, for a report to repeat.

  [[nodiscard]] std::int64_t rows() const;
  /// The column of this name or else, if only one fits, of this name in another case or Unicode
  /// form. Null if there is none.
  [[nodiscard]] const Column* find(std::string_view name) const;
  /// As `find`, but an absent column is a DataError that suggests the nearest name.
  [[nodiscard]] const Column& column(std::string_view name) const;
};

struct ReadOptions {
  std::string encoding;                  ///< An iconv name; empty for UTF-8.
  std::string date_format;               ///< Overrides detection, and `known`.
  std::string decimal;                   ///< "." or ","; overrides detection, and `known`.
  std::vector<std::string> missing;      ///< More spellings of a missing value.
  std::vector<std::string> genuine;      ///< Numbers that look like missing codes and are not.
  std::vector<std::string> categorical;  ///< Columns to read as labels.
  std::vector<std::string> numeric;      ///< Columns to read as numbers, stray words as missing.
  std::vector<std::string> drop;         ///< Columns not to read.
  std::vector<std::string> keep;         ///< Columns to copy into `Table::kept`.
  std::vector<std::string> targets;      ///< Required; numbers; a suspected code is an error.
  std::vector<std::string> required;     ///< Other columns that the header must hold.
  std::vector<std::string> optional;     ///< Read if it holds them.
  /// A model's columns. If any are given, the table holds just these and the three lists above.
  std::vector<ColumnFormat> known;
  Notify warn;
  int threads = 0;       ///< 0 for one on each core.
  bool classes = false;  ///< Whether a target may hold labels in place of numbers.
};

/// A table in memory, such as a data frame's, from Arrow's C stream interface. It copies no cells.
class ArrowTable {
 public:
  /// Takes the stream over, and reads it to its end. Messages call the table `name`.
  ArrowTable(ArrowArrayStream* stream, std::string name);
  [[nodiscard]] std::int64_t rows() const;

  struct Batches;
  [[nodiscard]] const std::shared_ptr<const Batches>& batches() const { return batches_; }
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::string name_;
  std::shared_ptr<const Batches> batches_;
};

/// Reads a CSV, TSV, gzip, Parquet or Arrow file, or a folder of Parquet files; "-" is standard
/// input.
Table read_table(const std::filesystem::path& path, const ReadOptions& options = {});
/// Makes the same checks as for an Arrow file.
Table read_table(const ArrowTable& table, const ReadOptions& options = {});

/// Reads a file block by block, in bounded memory. Kinds come from `ReadOptions::known`, spellings
/// from the first block; a later conflict is an error. Each block has its own `labels`.
class TableStream {
 public:
  TableStream(const std::filesystem::path& path, const ReadOptions& options);
  TableStream(const ArrowTable& table, const ReadOptions& options);
  ~TableStream();
  /// The first call always gives a table, even of no rows.
  std::optional<Table> next();

 private:
  struct Source;
  std::unique_ptr<Source> source_;
};

/// Writes blocks of the same columns as CSV, or as Parquet if the name ends in ".parquet"; "-" is
/// standard output. The file appears only on `commit`.
class TableWriter {
 public:
  explicit TableWriter(const std::filesystem::path& path);
  ~TableWriter();
  void write(const std::vector<Column>& columns);
  void commit();

 private:
  struct Sink;
  std::unique_ptr<Sink> sink_;
};

}  // namespace architope
