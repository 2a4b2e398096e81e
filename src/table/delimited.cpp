#include <arrow/csv/parser.h>
#include <fmt/format.h>

#include <map>

#include "base/threads.h"
#include "table/cells.h"
#include "table/header.h"
#include "table/selection.h"
#include "table/source.h"
#include "table/text_buffer.h"

namespace architope::table_detail {
namespace {

constexpr const char* kHowToQuote =
    R"(Put a cell that holds a quote in quotes, and write the quote as "", not as \".)";

// Rows as Arrow parsed them, but for those of another width than the header, which it sets aside.
struct ParsedRows {
  std::optional<arrow::csv::BlockParser> parser;
  std::map<std::int64_t, std::string> uneven;  // By place among all the rows.
  std::vector<char> filled;                    // For each of the parser's rows.
  std::multimap<std::size_t, Row> repaired;    // By the parser's row that they precede.

  template <typename Visitor>
  void visit(int column, const Visitor& visitor) const {
    std::size_t row = 0;
    std::ignore = parser->VisitColumn(column, [&](const auto* data, std::size_t size, bool quoted) {
      visitor(row++, std::string_view(reinterpret_cast<const char*>(data), size), quoted);
      return arrow::Status::OK();
    });
  }

  [[nodiscard]] Cells cells(std::size_t column) const {
    Cells out;
    out.text.reserve(filled.size() + repaired.size());
    auto extra = repaired.begin();
    const auto add_repaired = [&](std::size_t row) {
      for (; extra != repaired.end() && extra->first == row; ++extra) {
        const auto& cells = extra->second.cells;
        out.text.push_back(column < cells.size() ? cells[column] : std::string_view());
      }
    };
    visit(column, [&](std::size_t row, std::string_view cell, bool quoted) {
      add_repaired(row);
      if (filled[row]) out.text.push_back(quoted ? cell : without_late_quotes(cell));
    });
    add_repaired(filled.size());
    return out;
  }
};

// `a, "b, c"` as `a,"b, c"`, which is how Arrow knows a quoted cell.
std::string close_up_quotes(std::string_view row, char separator) {
  std::string closed;
  for (const char c : row) {
    const auto last = c == '"' ? closed.find_last_not_of(' ') : closed.npos;
    if (last != closed.npos && closed[last] == separator) closed.resize(last + 1);
    closed += c;
  }
  return closed;
}

// Whether a quoted cell of several lines, at `column`, is whole rows between two stray quotes: its
// lines have the header's width, and mostly numbers where the first row has them.
bool holds_rows(std::string_view cell, std::size_t column, const Header& header) {
  const std::string ends{header.separator, '\n', '\r'};
  std::size_t place = column;
  int evidence = 0;
  for (std::size_t end = 0; (end = cell.find_first_of(ends)) != cell.npos;
       cell.remove_prefix(end + 1)) {
    if (place != column && place < header.first.size() && end > 0 && !header.first[place].empty() &&
        !is_word(header.first[place])) {
      evidence += is_word(cell.substr(0, end)) || cell.starts_with(' ') ? -1 : 1;
    }
    const bool line_ends = cell[end] != header.separator, blank = place == 0 && end == 0;
    if (line_ends && !blank && place + 1 != header.row.cells.size()) return false;
    place = line_ends ? 0 : place + 1;
  }
  return place == column && evidence > 0;
}

// R writes a quoted header, and before each row a quoted name that has no cell in the header.
// Unlike a writer that quotes everything, it leaves numbers bare.
bool has_row_names(std::string_view text, const Header& header) {
  std::string_view row = text.substr(header.row.end);
  row = row.substr(0, row.find('\n'));
  return header.first.size() == header.row.cells.size() + 1 && !header.first.back().empty() &&
         trim(text.substr(0, header.row.end)).ends_with('"') && row.starts_with('"') &&
         std::ranges::count(row, '"') < 2 * header.first.size();
}

// Cells such as "-", "(kg)" and "[m/s]", which could pass for missing values and labels.
bool names_units(const std::vector<std::string>& cells) {
  const auto is_unit = [](std::string_view cell) {
    cell = trim(cell);
    const bool bracketed = (cell.starts_with('(') && cell.ends_with(')')) ||
                           (cell.starts_with('[') && cell.ends_with(']'));
    return bracketed ? std::ranges::none_of(cell, is_digit)
                     : cell.find_first_not_of("-=") == cell.npos;
  };
  return std::ranges::count_if(cells, [](const auto& cell) { return !trim(cell).empty(); }) > 1 &&
         std::ranges::all_of(cells, is_unit);
}

class DelimitedSource : public BlockSource {
 public:
  DelimitedSource(const std::shared_ptr<Input>& input, const ReadOptions& options)
      : text_(input, options.encoding),
        threads_(options.threads),
        warn_(options.known.empty() || !options.targets.empty() ? Notify() : options.warn) {
    const auto lines = text_.lines();
    auto header = find_header(lines, names_asked_for(options));
    if (!header && lines.find('"') != lines.npos) text_.refuse_row();
    if (!header) throw DataError(fmt::format("{} is empty: it has no header row.", text_.file()));
    header_ = std::move(*header);
    separator = header_.separator;
    if (has_row_names(lines, header_)) header_.row.cells.insert(header_.row.cells.begin(), "");
    if (names_units(header_.first)) {
      throw DataError(fmt::format(
          "{}: the row under the header holds only dashes or units. Remove it.", text_.file()));
    }
    for (const auto& cell : header_.row.cells) names.emplace_back(trim(cell));
    text_.skip(header_.row.end);
  }

  std::optional<Block> next(std::span<const Request> requests) override {
    for (auto text = text_.lines(); !text.empty(); text = text_.lines()) {
      const auto rows = std::make_shared<ParsedRows>();
      text = text.substr(0, parse(text, *rows));
      Block block{std::vector<Cells>(requests.size()), place_rows(text, *rows), {rows}};
      text_.skip(text.size());
      if (block.lines.empty()) continue;
      parallel_for(requests.size(), threads_,
                   [&](std::size_t i) { block.columns[i] = rows->cells(requests[i].index); });
      return block;
    }
    if (warn_ && skipped_ > 0) {
      warn_(fmt::format(
          "{}: skipped {} empty row{} between others, so the output has fewer rows than the file.",
          text_.file(), skipped_, skipped_ == 1 ? "" : "s"));
    }
    skipped_ = 0;
    return std::nullopt;
  }

 private:
  std::size_t parse(std::string_view text, ParsedRows& rows) const {
    const int limit = block_rows(names.size());
    auto syntax = csv_syntax(separator);
    syntax.invalid_row_handler = [&rows](const arrow::csv::InvalidRow& row) {
      rows.uneven.emplace(row.number, row.text);
      return arrow::csv::InvalidRowResult::Skip;
    };
    rows.parser.emplace(syntax, static_cast<int>(names.size()), 0, limit);
    std::uint32_t size = 0;
    check(rows.parser->Parse(text, &size), text_.file());
    if (size == 0) text_.refuse_row();
    return size;
  }

  // Sorts out blank and uneven rows, and gives the line of each row that stays.
  std::vector<std::int64_t> place_rows(std::string_view text, ParsedRows& rows) {
    const std::size_t count = rows.parser->num_rows();
    const bool has_quotes = text.find('"') != text.npos;
    std::vector<std::int64_t> heights(count, 1), lines;
    std::size_t swallowing = count;
    rows.filled.resize(count);
    for (std::size_t column = 0; column < names.size(); ++column) {
      if (!has_quotes && std::ranges::find(rows.filled, 0) == rows.filled.end()) break;
      rows.visit(column, [&](std::size_t row, std::string_view cell, bool quoted) {
        // In a table of one column, "" is the only way to write an empty cell.
        if (!rows.filled[row])
          rows.filled[row] = !trim(cell).empty() || (quoted && names.size() == 1);
        const auto line_ends = quoted ? count_line_ends(cell) : 0;
        heights[row] += line_ends;
        if (line_ends > 0 && holds_rows(cell, column, header_))
          swallowing = std::min(swallowing, row);
      });
    }
    auto line = text_.line();
    omits_cells_ = omits_cells_ || omits_empty_ends(rows);
    const auto place_row = [&](bool filled) {
      if (filled) lines.push_back(line);
      if (filled && started_) skipped_ += empty_run_;
      empty_run_ = filled ? 0 : empty_run_ + 1;
      started_ |= filled;
    };
    auto uneven = rows.uneven.begin();
    for (std::size_t row = 0, place = 0; row < count || uneven != rows.uneven.end(); ++place) {
      if (uneven != rows.uneven.end() && (uneven->first == place || row == count)) {
        auto repaired = repair(uneven->second, line);
        place_row(repaired.has_value());
        if (repaired) rows.repaired.emplace(row, std::move(*repaired));
        line += 1 + count_line_ends((uneven++)->second);
      } else {
        if (row == swallowing) {
          throw DataError(fmt::format(
              "{}, line {}: a quote opens here, and takes the rows up to line {} for one cell. {}",
              text_.file(), line, line + heights[row] - 1, kHowToQuote));
        }
        place_row(rows.filled[row] != 0);
        line += heights[row++];
      }
    }
    return lines;
  }

  // Short rows may have lost any cell, unless there are several and the last is mostly empty.
  [[nodiscard]] bool omits_empty_ends(const ParsedRows& rows) const {
    std::size_t ends_early = std::ranges::count_if(rows.uneven, [&](const auto& entry) {
      const auto row = split_row(entry.second + '\n', separator);
      return row && row->used() > 1 && row->cells.size() < names.size();
    });
    if (ends_early < 3) return false;
    rows.visit(static_cast<int>(names.size()) - 1,
               [&](std::size_t row, std::string_view cell, bool /*quoted*/) {
                 ends_early += static_cast<std::size_t>(rows.filled[row] && trim(cell).empty());
               });
    return 2 * ends_early > std::ranges::count(rows.filled, 1) + rows.uneven.size();
  }

  // Nothing for a blank row. Spare separators pass only if the first row has as many: one long row
  // among others more likely holds an unquoted separator, which shifts its cells.
  [[nodiscard]] std::optional<Row> repair(std::string_view text, std::int64_t line) const {
    auto row = split_row(close_up_quotes(text, separator) + '\n', separator);
    if (!row) row = split_row(std::string(text) + '\n', separator);
    if (!row || row->used() == 0) return std::nullopt;
    const auto width = row->cells.size();
    if (row->fits(header_.row) && width <= std::max(names.size(), header_.first.size())) return row;
    if (omits_cells_ && width > 1 && width < names.size()) return row;
    throw DataError(fmt::format("{}, line {}: {} has {} cell{}, but the header has {}. {}",
                                text_.file(), line, quote(text), width, width == 1 ? "" : "s",
                                names.size(), remedy(text, width)));
  }

  [[nodiscard]] const char* remedy(std::string_view row, std::size_t width) const {
    if (width < names.size()) return "Complete the row, or remove it.";
    if (row.find("\\\"") != row.npos) return kHowToQuote;
    return width == header_.first.size()
               ? "Name every column in the header, that of any row names too, and put quotes "
                 "around cells that hold the separator."
               : "Put quotes around cells that hold the separator.";
  }

  TextBuffer text_;
  int threads_;
  Notify warn_;  // Set if rows are to be predicted, and so must line up.
  Header header_;
  bool omits_cells_ = false;  // Whether the writer leaves out the empty cells that end a row.
  bool started_ = false;
  std::int64_t empty_run_ = 0, skipped_ = 0;
};

}  // namespace

std::unique_ptr<BlockSource> open_delimited(const std::shared_ptr<Input>& input,
                                            const ReadOptions& options) {
  if (input->starts_with("PK\3\4") || input->starts_with("\xD0\xCF\x11\xE0")) {
    throw DataError(
        fmt::format("{} is a workbook or a zip archive. Save the table as CSV.", input->name()));
  }
  if (input->starts_with("BZh91AY&") || input->starts_with("\3757zXZ") ||
      input->starts_with("\x28\xB5\x2F\xFD")) {
    throw DataError(
        fmt::format("{} is compressed, and not by gzip. Unpack it first.", input->name()));
  }
  return std::make_unique<DelimitedSource>(input, options);
}

}  // namespace architope::table_detail
