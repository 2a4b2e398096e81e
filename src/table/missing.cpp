#include "table/missing.h"

#include <array>
#include <cmath>

#include "table/cells.h"
#include "table/dates.h"
#include "table/numbers.h"

namespace architope::table_detail {
namespace {

// Matched exactly, as Na and Nan are names.
constexpr auto kMissingAnywhere = std::to_array<std::string_view>(
    {"", "N/A", "n/a", "#N/A", "#NA", "<NA>", "NaN", "nan", "NULL", "null", "\\N", "?"});
constexpr auto kMissingAmongValues =
    std::to_array<std::string_view>({"na", "n/a", "n.a.", "nan", "-nan", "nat", "null", "none",
                                     "nil", "missing", "-", "--", "–", "—", ".", ".."});

std::optional<double> parse_code(std::string_view text) {
  auto number = parse_number(text, '.');
  if (!number) number = parse_number(text, ',');
  return number ? std::optional(number->value) : std::nullopt;
}

}  // namespace

MissingValues::MissingValues(std::span<const std::string> spellings) {
  for (const auto& spelling : spellings) {
    spellings_.emplace_back(trim(spelling));
    if (const auto date = parse_date(spellings_.back(), "%Y-%m-%d")) dates_.push_back(*date);
    const auto number = parse_code(spellings_.back());
    if (!number) continue;
    codes_.push_back(*number);
    // As a file of 32-bit floats holds it.
    if (*number != std::trunc(*number)) codes_.push_back(static_cast<float>(*number));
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

bool MissingValues::code(double value, ColumnKind kind) const {
  return kind != ColumnKind::time &&
         std::ranges::count(kind == ColumnKind::date ? dates_ : codes_, value) > 0;
}

}  // namespace architope::table_detail
