#include "table/durations.h"

#include <array>
#include <cmath>
#include <utility>

#include "table/cells.h"
#include "table/numbers.h"

namespace architope::table_detail {
namespace {

constexpr auto kTimeUnits =
    std::to_array<std::pair<std::string_view, double>>({{"d day days", 86400},
                                                        {"h hr hrs hour hours", 3600},
                                                        {"m min mins minute minutes", 60},
                                                        {"s sec secs second seconds", 1},
                                                        {"ms", 1e-3}});

std::string_view take_run(std::string_view& text, std::string_view letters) {
  const auto run = text.substr(0, text.find_first_not_of(letters));
  text.remove_prefix(run.size());
  return run;
}

std::optional<double> take_amount(std::string_view& text) {
  return parse_plain(take_run(text, "0123456789."));
}

std::optional<double> seconds_in(std::string_view word) {
  for (const auto& [names, seconds] : kTimeUnits) {
    if (std::ranges::contains(split_at(names, ' '), word)) return seconds;
  }
  return {};
}

/// What follows the `first` field of m:ss or h:mm:ss.
std::optional<double> clock_seconds(double first, std::string_view rest) {
  for (int fields = 0; fields < 2 && consume(rest, ":"); ++fields) {
    const bool two_digits = std::min(rest.find_first_not_of("0123456789"), rest.size()) == 2;
    const auto field = take_amount(rest);
    if (!two_digits || !field || *field >= 60) return {};
    first = 60 * first + *field;
  }
  return rest.empty() ? std::optional(first) : std::nullopt;
}

}  // namespace

std::optional<double> parse_duration(std::string_view cell) {
  // The sign of "-1 days +23:00:00", as pandas and Python write it, belongs to the days alone.
  const bool negative = consume(cell, "-"), days_alone = cell.contains("day") && cell.contains(':');
  std::string lower(cell);
  // In ISO's form, an M before the T would be months.
  if (cell.starts_with('P') && !cell.substr(0, cell.find('T')).contains('M')) {
    std::erase_if(lower, [](char c) { return c == 'P' || c == 'T'; });
    std::ranges::transform(lower, lower.begin(), to_lower);
  }
  std::string_view rest = lower;
  double total = 0, larger = INFINITY;
  do {
    const auto amount = take_amount(rest);
    if (!amount) return {};
    if (rest.starts_with(':')) {
      const auto seconds = clock_seconds(*amount, rest);
      if (!seconds) return {};
      return !negative ? total + *seconds : days_alone ? *seconds - total : -total - *seconds;
    }
    rest = trim(rest);
    const auto unit = seconds_in(take_run(rest, "abcdefghijklmnopqrstuvwxyz"));
    if (!unit || *unit >= std::exchange(larger, *unit)) return {};
    total += *amount * *unit;
    take_run(rest, " ,+");
  } while (!rest.empty());
  return negative ? -total : total;
}

}  // namespace architope::table_detail
