#include "table/doubts.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "base/message.h"
#include "base/names.h"
#include "table/cells.h"
#include "table/dates.h"
#include "table/durations.h"
#include "table/numbers.h"

namespace architope::table_detail {
namespace {

constexpr std::size_t kMostCodes = 3;
constexpr std::size_t kVaried = 5;  // Fewer distinct values have no range to speak of.

struct Tally {
  double value = 0;
  std::int64_t count = 0;
};

bool all_nines(double value) {
  for (std::int64_t nines = 99; nines < 1'000'000'000'000'000; nines = nines * 10 + 9) {
    if (std::trunc(std::abs(value)) == nines) return true;
  }
  return false;
}

// The lowest few values of `sign` times the column, if they lie far below the rest and one is
// frequent or all nines. Surveys have several codes, such as -999 and -998.
std::vector<Tally> lowest_codes(const Column& column, double sign, const MissingValues& genuine) {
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
  const bool number = column.kind == ColumnKind::number;
  std::vector<Tally> codes;
  bool frequent = false, nines = false;
  for (auto at = lowest.begin(); codes.size() < kMostCodes && codes.size() + 2 < lowest.size();) {
    const auto [code, count] = *at++;
    if ((number && code == 0) || genuine.code(sign * code, column.kind)) break;
    codes.push_back({sign * code, count});
    frequent = frequent || count >= 3 + column.values.size() / 500;
    nines = nines || (number && all_nines(code) && (count > 1 || std::abs(code) >= 999));
    const double low = at->first, gap = (low - code) / (high - low);
    // -999 is close to prices of 15,000 to 500,000, yet no price.
    const bool alone_below_zero = number && sign > 0 && code <= -7 && low >= 0;
    const bool plain_nines = codes.size() == 1 && count > 1 && code == std::trunc(code);
    const double far = lowest.size() - codes.size() >= kVaried ? 3 : 20;
    if (nines && (alone_below_zero || gap > (plain_nines ? 1 : far))) return codes;
    if (frequent && gap > (alone_below_zero ? 0.25 : far)) return codes;
  }
  return {};
}

// A spreadsheet's row of totals would outweigh all the others. Averages and notes may follow it.
void refuse_total(const Table& table, const Column& target, const MissingValues& genuine) {
  std::vector<double> values;
  std::ranges::copy_if(target.values, std::back_inserter(values),
                       [](double y) { return std::abs(y) > 0; });
  if (values.size() < 10) return;
  const auto total = std::ranges::max_element(values, {}, [](double y) { return std::abs(y); });
  const bool first = total == values.begin();
  if (!first && values.end() - total > 3) return;
  const double sum =
      first ? std::reduce(total + 1, values.end()) : std::reduce(values.begin(), total);
  const auto rivals =
      std::ranges::count_if(values, [&](double y) { return 2 * std::abs(y) > std::abs(*total); });
  // The cells may be rounded, and their total not.
  if (rivals > 1 || std::abs(sum - *total) > 1e-3 * std::abs(sum) || genuine.code(*total)) return;
  throw DataError(message(
      "{0}, column {1}: {2} at the {3} is the total of the other rows. Remove that row, or pass "
      "--genuine={2} if it is data.",
      table.source, quote(target.name), *total, first ? "top" : "bottom"));
}

std::string describe_codes(const Column& column, const std::vector<Tally>& codes) {
  const auto text = [&](double value) {
    const auto plain =
        column.kind == ColumnKind::date ? format_date(value) : fmt::format("{}", value);
    return plain.find(' ') == plain.npos ? plain : quote(plain);
  };
  const Tally top = std::ranges::max(codes, {}, &Tally::count);
  std::string flags;
  for (const Tally& code : codes) flags += message(" --missing={}", text(code.value));
  return message(
      "{0} occurs {1}, far from the usual values. Pass{2} if it stands for a missing value, or "
      "--genuine={0} if it does not.",
      text(top.value), top.count == 1 ? "once" : with_commas(top.count) + " times", flags);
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
  return message(
      "{}, column {} is read as labels, such as {}. Pass --categorical to confirm that. For dates, "
      "pass --date-format; for numbers, put all in one unit.",
      column.context.file, quote(column.request.name), quote(figures[figures.size() / 2]));
}

std::string doubt_about_minutes(const ColumnText& column, std::span<const std::size_t> rows,
                                const Spelling& spelling) {
  const auto& known = column.request.known;
  if (spelling.date_format != kMinutesAndSeconds ||
      (known && known->date_format == kMinutesAndSeconds))
    return {};
  const auto two_fields = [&](auto row) { return is_minutes_and_seconds(column.cells[row]); };
  // Among its own kind, the other reading would differ by a factor alone.
  if (!known && std::ranges::all_of(rows, two_fields)) return {};
  const std::size_t row = *std::ranges::find_if(rows, two_fields);
  return fmt::format("{}: {} is read as minutes and seconds. If it is hours and minutes, add :00.",
                     column.place(row), quote(column.cells[row]));
}

std::string doubt_about_bare_numbers(const ColumnText& column) {
  const auto& known = column.request.known;
  if (known && is_word_unit(known->unit)) {
    return fmt::format(
        "{}, column {} has no unit, and is taken to be in {}, as the model's data was.",
        column.context.file, quote(column.request.name), quote(known->unit));
  }
  if (!known || known->unit != "%") return {};
  return fmt::format(
      "{}, column {} has no percent signs, but in the model's data it had, and 12% was {}. Check "
      "that the scales agree.",
      column.context.file, quote(column.request.name), known->percent ? "0.12" : "12");
}

std::string doubt_about_unit(const ColumnText& column, std::span<const std::size_t> rows,
                             const Spelling& spelling) {
  const auto& known = column.request.known;
  if (!known || same_unit(spelling.unit, known->unit)) return {};
  const auto shown = std::ranges::find_if(
      rows, [&](auto row) { return spelling.parse(column.cells[row]).value_or(0) != 0; });
  if (shown == rows.end()) return {};
  const auto warning = [&](std::string_view problem) {
    return fmt::format("{}: {} is read as {}, but {}. Check that the scales agree.",
                       column.place(*shown), quote(column.cells[*shown]),
                       *spelling.parse(column.cells[*shown]), problem);
  };
  if (spelling.percent && !known->percent) return warning("the model's data had no percent signs");
  if (known->unit == "%" || spelling.unit.empty()) return doubt_about_bare_numbers(column);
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
      const auto codes = lowest_codes(column, sign, genuine);
      if (codes.empty()) continue;
      const auto message = fmt::format("{}, column {}: {}", table.source, quote(column.name),
                                       describe_codes(column, codes));
      if (target) throw DataError(message);
      if (options.warn) options.warn(message);
    }
  }
}

}  // namespace architope::table_detail
