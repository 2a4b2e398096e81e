#include "table/header.h"

#include <arrow/csv/parser.h>

#include <set>
#include <tuple>

#include "base/names.h"
#include "table/cells.h"

namespace architope::table_detail {
namespace {

constexpr std::string_view kSeparators = ",;\t|";
constexpr std::size_t kRowsSearched = 100;

std::vector<Row> leading_rows(std::string_view text, char separator) {
  std::vector<Row> rows;
  for (std::size_t at = 0, blank = 0; rows.size() < kRowsSearched && blank < 10'000;) {
    auto row = split_row(text.substr(at), separator);
    if (!row) break;
    at = row->end += at;
    if (row->used() == 0) {
      ++blank;
    } else {
      rows.push_back(std::move(*row));
    }
  }
  return rows;
}

std::size_t count_filled(const Row& row) {
  return std::ranges::count_if(row.cells, [](const auto& cell) { return !trim(cell).empty(); });
}

std::size_t count_words(const Row& row) { return std::ranges::count_if(row.cells, is_word); }

// A title is narrower than the rows below it, or mostly blank. Under the wrong separator, every
// row is one cell that holds the right one.
bool heads_a_table(std::span<const Row> rows) {
  const auto& top = rows.front();
  if (top.cells.size() == 1 && top.cells[0].find_first_of(kSeparators) != std::string::npos) {
    return false;
  }
  std::size_t fitting = 0, filled = 0;
  for (const auto& row : rows.subspan(1)) {
    fitting += row.fits(top);
    filled = std::max(filled, count_filled(row));
  }
  const bool row_names = top.cells[0].empty();
  return 2 * fitting >= rows.size() - 1 && 2 * count_filled(top) + row_names > filled;
}

}  // namespace

arrow::csv::ParseOptions csv_syntax(char separator) {
  return {.delimiter = separator, .newlines_in_values = true, .ignore_empty_lines = false};
}

bool is_word(std::string_view cell) {
  return trim(cell).find_first_not_of("0123456789+-.,;|\t") != std::string_view::npos;
}

std::size_t Row::used() const {
  auto count = cells.size();
  while (count > 0 && trim(cells[count - 1]).empty()) --count;
  return count;
}

bool Row::fits(const Row& header) const {
  return cells.size() >= header.used() && used() <= header.cells.size();
}

std::string_view without_late_quotes(std::string_view cell) {
  if (!cell.starts_with(' ')) return cell;
  const auto bare = trim(cell);
  const bool enclosed = bare.size() > 1 && bare.starts_with('"') && bare.ends_with('"');
  return enclosed ? bare.substr(1, bare.size() - 2) : cell;
}

std::optional<Row> split_row(std::string_view text, char separator) {
  arrow::csv::BlockParser parser(csv_syntax(separator), -1, -1, 1);
  std::uint32_t size = 0;
  if (text.empty() || !parser.Parse(text, &size).ok() || parser.num_rows() == 0) return {};
  Row row{.end = size};
  std::ignore = parser.VisitLastRow([&](const std::uint8_t* data, std::size_t length, bool quoted) {
    const std::string_view cell(reinterpret_cast<const char*>(data), length);
    row.cells.emplace_back(quoted ? cell : without_late_quotes(cell));
    return arrow::Status::OK();
  });
  return row;
}

std::optional<Header> find_header(std::string_view text, std::span<const std::string> wanted) {
  std::set<std::string> keys;
  for (const auto& name : wanted) keys.insert(name_key(name));
  std::optional<Header> best;
  std::tuple<std::size_t, bool, std::size_t> best_score;
  for (const char separator : kSeparators) {
    const auto rows = leading_rows(text, separator);
    if (rows.empty()) continue;
    std::size_t top = 0;
    std::pair<std::size_t, bool> top_score;
    for (std::size_t i = 0; i < rows.size() && top_score < std::pair(keys.size(), true); ++i) {
      std::set<std::string> found;
      for (const auto& cell : rows[i].cells) {
        if (auto key = name_key(cell); keys.contains(key)) found.insert(std::move(key));
      }
      const bool eligible =
          i == 0 || !found.empty() || (count_words(rows[i]) > 0 && i + 1 < rows.size());
      const std::pair score(found.size(), eligible && heads_a_table(std::span(rows).subspan(i)));
      if (score > top_score) std::tie(top, top_score) = std::pair(i, score);
    }
    const std::tuple score(top_score.first, top_score.second, count_words(rows[top]));
    if (best && score <= best_score) continue;
    best_score = score;
    best = {separator, rows[top]};
    if (top + 1 < rows.size()) best->first = rows[top + 1].cells;
  }
  return best;
}

}  // namespace architope::table_detail
