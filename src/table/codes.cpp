#include "table/codes.h"

#include <map>

#include "table/cells.h"
#include "table/durations.h"
#include "table/numbers.h"

namespace architope::table_detail {
namespace {

// A number with no word after it, which would make a label such as 0123A.
bool is_figure(std::string_view cell, char mark) {
  const auto number = parse_number(cell, mark);
  return number && !is_word_unit(number->unit);
}

// The spellings of a column and their counts, or nothing if there are more than a few.
std::map<std::string_view, int> few_spellings(const ColumnText& column,
                                              std::span<const std::size_t> rows) {
  constexpr std::size_t kFew = 40;
  std::map<std::string_view, int> counts;
  for (const auto row : rows) {
    if (++counts[column.cells[row]] == 1 && counts.size() > kFew) return {};
  }
  return counts;
}

}  // namespace

bool has_few_spellings(const ColumnText& column, std::span<const std::size_t> rows) {
  return !few_spellings(column, rows).empty();
}

bool are_versions(const ColumnText& column, std::span<const std::size_t> rows) {
  const auto counts = few_spellings(column, rows);
  return std::ranges::any_of(counts, [&](const auto& entry) {
    const auto& [cell, count] = entry;
    const auto twin = counts.find(std::string(cell) + '0');
    return cell.contains('.') && !cell.ends_with('0') && parse_plain(cell) &&
           twin != counts.end() && std::min(count, twin->second) >= 3;
  });
}

bool are_codes(const ColumnText& column, std::span<const std::size_t> rows) {
  const auto rounds = [](std::string_view digits) {
    return digits.size() > 16 || (digits.size() == 16 && digits > "9007199254740992");
  };
  bool coded = false;
  for (const auto row : rows) {
    const auto cell = column.cells[row];
    const bool digits = std::ranges::all_of(cell, is_digit);
    if (!digits && (is_figure(cell, '.') || is_figure(cell, ','))) return false;
    coded = coded || (digits && ((cell.size() > 2 && cell[0] == '0') || rounds(cell)));
  }
  return coded;
}

bool has_other_figures(const ColumnText& column, std::span<const std::size_t> rows,
                       const Spelling& spelling) {
  return std::ranges::any_of(rows, [&](auto row) {
    const auto cell = column.cells[row];
    return !spelling.parse(cell) &&
           (spelling.kind == ColumnKind::time ? parse_duration(cell).has_value()
                                              : is_digit(cell[0]));
  });
}

}  // namespace architope::table_detail
