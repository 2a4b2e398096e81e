#include "table/missing.h"

#include <array>
#include <cmath>
#include <set>

#include "table/cells.h"
#include "table/numbers.h"

namespace architope::table_detail {
namespace {

// Matched exactly, as Na and Nan are names.
constexpr auto kMissingAnywhere = std::to_array<std::string_view>(
    {"", "NA", "N/A", "n/a", "#N/A", "#NA", "<NA>", "NaN", "nan", "NULL", "null", "\\N", "?"});
constexpr auto kMissingAmongValues =
    std::to_array<std::string_view>({"na", "n/a", "n.a.", "nan", "-nan", "nat", "null", "none",
                                     "nil", "missing", "-", "--", "–", "—", ".", ".."});

std::optional<double> parse_code(std::string_view text) {
  auto number = parse_number(text, '.');
  if (!number) number = parse_number(text, ',');
  return number ? std::optional(number->value) : std::nullopt;
}

bool all_nines(double value) {
  for (std::int64_t nines = 99; nines < 1'000'000'000'000'000; nines = nines * 10 + 9) {
    if (std::trunc(std::abs(value)) == nines) return true;
  }
  return false;
}

}  // namespace

MissingValues::MissingValues(std::span<const std::string> spellings) {
  for (const auto& spelling : spellings) {
    spellings_.emplace_back(trim(spelling));
    if (const auto number = parse_code(spellings_.back())) codes_.push_back(*number);
  }
}

bool MissingValues::label(std::string_view cell) const {
  if (std::ranges::count(kMissingAnywhere, cell) || std::ranges::count(spellings_, cell)) {
    return true;
  }
  const auto number = codes_.empty() ? std::nullopt : parse_code(cell);
  return number && code(*number);
}

bool MissingValues::value(std::string_view cell) const {
  return label(cell) ||
         std::ranges::any_of(kMissingAmongValues, [&](auto word) { return spells(cell, word); });
}

bool MissingValues::code(double number) const { return std::ranges::count(codes_, number) > 0; }

std::optional<SuspectedCode> suspect_code(std::span<const double> values,
                                          std::span<const std::string> genuine) {
  constexpr std::size_t kVaried = 5;  // Fewer distinct values have no range to speak of.
  double least = HUGE_VAL, most = -HUGE_VAL;
  for (const double value : values) {
    least = std::min(least, value);  // In this order, min and max pass over NaN.
    most = std::max(most, value);
  }
  for (const double extreme : {least, most}) {
    const auto count = std::ranges::count(values, extreme);
    if (extreme == 0 || count < 2 || MissingValues(genuine).code(extreme)) continue;
    double low = HUGE_VAL, high = -HUGE_VAL;
    std::set<double> distinct;
    for (const double value : values) {
      if (value == extreme || std::isnan(value)) continue;
      low = std::min(low, value);
      high = std::max(high, value);
      if (distinct.size() < kVaried) distinct.insert(value);
    }
    const double gap = std::max(low - extreme, extreme - high), range = high - low;
    // Nines need less evidence: -999 is close to prices of 15,000 to 500,000, yet no price.
    const bool suspect =
        all_nines(extreme)
            ? distinct.size() > 1 && (gap > range || (extreme < 0 && low >= 0))
            : distinct.size() == kVaried && gap > 3 * range && count >= 3 + values.size() / 500;
    if (suspect) return SuspectedCode{extreme, count};
  }
  return std::nullopt;
}

}  // namespace architope::table_detail
