#include "table/doubts.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>

#include "table/cells.h"
#include "table/names.h"
#include "table/numbers.h"

namespace architope::table_detail {
namespace {

constexpr std::size_t kMostCodes = 3;
constexpr std::size_t kVaried = 5;  // Fewer distinct values have no range to speak of.

using Tally = std::pair<double, std::int64_t>;

bool all_nines(double value) {
  for (std::int64_t nines = 99; nines < 1'000'000'000'000'000; nines = nines * 10 + 9) {
    if (std::trunc(std::abs(value)) == nines) return true;
  }
  return false;
}

// The lowest value of `sign` times the column, if it is frequent and, alone or with the next few,
// far below the rest. Surveys have several codes, such as -999 and -998.
std::optional<Tally> lowest_code(const Column& column, double sign, const MissingValues& genuine) {
  std::map<double, std::int64_t> lowest;
  double high = -HUGE_VAL;
  for (const double cell : column.values) {
    const double value = sign * cell;
    if (std::isnan(value)) continue;
    high = std::max(high, value);
    if (lowest.size() == kMostCodes + kVaried && value > lowest.rbegin()->first) continue;
    ++lowest[value];
    if (lowest.size() > kMostCodes + kVaried) lowest.erase(std::prev(lowest.end()));
  }
  const std::vector<Tally> tallies(lowest.begin(), lowest.end());
  const bool number = column.kind == ColumnKind::number;
  bool nines = false;
  for (std::size_t codes = 1; codes <= kMostCodes && codes + 1 < tallies.size(); ++codes) {
    const auto [code, count] = tallies[codes - 1];
    if ((number && code == 0) || count < 2 || genuine.code(sign * code, column.kind)) break;
    nines = nines || (number && all_nines(code));
    const double low = tallies[codes].first, gap = low - code, range = high - low;
    // Nines need less evidence: -999 is close to prices of 15,000 to 500,000, yet no price.
    const bool alone_below_zero = sign > 0 && code < 0 && low >= 0;
    const bool suspect = nines ? gap > (codes == 1 ? 1 : 3) * range || alone_below_zero
                               : tallies.size() - codes >= kVaried && gap > 3 * range &&
                                     count >= 3 + column.values.size() / 500;
    if (suspect) return Tally{sign * tallies[0].first, tallies[0].second};
  }
  return std::nullopt;
}

// A spreadsheet's row of totals would outweigh all the others.
void refuse_total(const Table& table, const Column& target, const MissingValues& genuine) {
  const auto& values = target.values;
  const auto filled = std::ranges::count_if(values, [](double y) { return std::abs(y) > 0; });
  if (filled < 10) return;
  double sum = 0;
  for (const double value : values) sum += std::isnan(value) ? 0 : value;
  for (const double* end : {&values.front(), &values.back()}) {
    const auto rivals =
        std::ranges::count_if(values, [&](double y) { return 2 * std::abs(y) > std::abs(*end); });
    // The cells may be rounded, and their total not.
    if (rivals != 1 || std::abs(sum - 2 * *end) > 1e-3 * std::abs(*end) || genuine.code(*end))
      continue;
    throw DataError(fmt::format(
        "{0}, column {1}: {2} in the {3} row is the total of the others. Remove that row, or pass "
        "--genuine={2} if it is data.",
        table.source, quote(target.name), *end, end == &values.front() ? "first" : "last"));
  }
}

}  // namespace

std::string doubt_about_labels(const ColumnText& column, std::span<const std::size_t> rows) {
  std::set<std::string_view> labels;
  for (std::size_t i = 0; i < rows.size() && labels.size() < 200; ++i) {
    labels.insert(column.cells[rows[i]]);
  }
  std::vector<std::string_view> figures;
  std::ranges::copy_if(labels, std::back_inserter(figures), [](std::string_view label) {
    const auto last_word = label.substr(label.rfind(' ') + 1);
    const bool fraction = last_word.find_first_of(".,") != label.npos &&
                          (parse_number(last_word, '.') || parse_number(last_word, ','));
    return is_digit(label[label.size() > 1 && label[0] == '-']) || fraction;
  });
  if (figures.size() < 20 || 10 * figures.size() < 9 * labels.size()) return {};
  return fmt::format(
      "{}, column {} is read as labels, such as {}. Pass --categorical to confirm that. For dates, "
      "pass --date-format; for numbers, remove any units and pass --numeric.",
      column.context.file, quote(column.request.name), quote(figures[figures.size() / 2]));
}

std::string doubt_about_unit(const ColumnText& column, std::span<const std::size_t> rows,
                             const Spelling& spelling) {
  const auto& known = column.request.known;
  if (!known || spelling.unit == known->unit) return {};
  const auto shown = std::ranges::find_if(
      rows, [&](auto row) { return spelling.parse(column.cells[row]).value_or(0) != 0; });
  if (shown == rows.end()) return {};
  const auto warning = [&](std::string_view problem) {
    return fmt::format("{}: {} is read as {}, but {}. Check that the scales agree.",
                       column.place(*shown), quote(column.cells[*shown]),
                       *spelling.parse(column.cells[*shown]), problem);
  };
  if (spelling.percent && !known->percent) return warning("the model's data had no percent signs");
  if (known->unit == "%") {
    return warning(fmt::format("the model's data had percent signs, and 12% was {}",
                               known->percent ? "0.12" : "12"));
  }
  const bool two_signs = !known->unit.empty() && !spelling.unit.empty();
  return two_signs ? warning("the model's data was in " + known->unit) : "";
}

void check_values(const Table& table, const ReadOptions& options) {
  const MissingValues genuine(options.genuine);
  std::set<const Column*> targets;
  for (const auto& name : options.targets) targets.insert(table.find(name));
  for (const auto& column : table.columns) {
    const bool date = column.kind == ColumnKind::date, target = targets.contains(&column);
    if (column.kind != ColumnKind::number && !date) continue;
    if (target) refuse_total(table, column, genuine);
    for (const double sign : {1, -1}) {
      const auto code = lowest_code(column, sign, genuine);
      if (!code) continue;
      const auto value = date ? format_date(code->first) : fmt::format("{}", code->first);
      const auto message = fmt::format(
          "{0}, column {1}: {2} occurs {3} times, far from the usual values. Pass --missing={4} if "
          "it stands for a missing value, or --genuine={4} if it does not.",
          table.source, quote(column.name), value, with_commas(code->second),
          value.find(' ') == value.npos ? value : quote(value));
      if (target) throw DataError(message);
      if (options.warn) options.warn(message);
    }
  }
}

}  // namespace architope::table_detail
