#include "table/numbers.h"

#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include "table/cells.h"

namespace architope::table_detail {
namespace {

constexpr auto kUnits = std::to_array<std::string_view>(
    {"%", "$", "€", "£", "¥", "₹", "₩", "₽", "₺", "₪", "R$", "US$"});
constexpr std::string_view kNarrowSpace = "\u202F";

std::string_view take_digits(std::string_view& text) {
  const auto digits = text.substr(0, std::ranges::find_if_not(text, is_digit) - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

// Appends the whole part without its separators. Groups have three digits, or two in the Indian
// manner (12,34,567), which is what tells 1,234 from 1,23.
bool take_whole_part(std::string_view& text, char mark, std::string& plain) {
  const auto first = take_digits(text);
  plain += first;
  if (first.empty() || first.size() > 3 || first[0] == '0') return true;
  for (const std::string_view separator :
       {mark == '.' ? "," : ".", " ", "'", "’", "\u00A0", "\u2009", kNarrowSpace.data()}) {
    std::size_t last = 0;
    while (text.starts_with(separator) && text.size() > separator.size() &&
           is_digit(text[separator.size()])) {
      text.remove_prefix(separator.size());
      const auto group = take_digits(text);
      last = group.size();
      if (last != 3 && (last != 2 || separator != ",")) return false;
      plain += group;
    }
    if (last != 0) return last == 3;
  }
  return true;
}

}  // namespace

std::optional<double> parse_plain(std::string_view cell) {
  if (consume(cell, "+") && cell.starts_with('-')) return std::nullopt;
  double value = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  const auto* last = cell.data() + cell.size();
  if (end != last || error == std::errc::invalid_argument || std::isnan(value)) return std::nullopt;
  if (error == std::errc::result_out_of_range) {
    const bool tiny = cell.find('-', 1) != cell.npos;
    value = std::copysign(tiny ? 0 : HUGE_VAL, cell[0] == '-' ? -1 : 1);
  }
  return value;
}

std::optional<Number> parse_number(std::string_view cell, char mark, bool percent) {
  if (mark == '.' || cell.find('.') == cell.npos) {
    if (const auto value = parse_plain(cell)) return Number{*value};
  }
  Number number;
  const auto take_unit = [&] {
    for (const auto unit : kUnits) {
      if (number.unit.empty() && consume(cell, unit)) number.unit = unit;
    }
    cell = trim(cell);
  };
  const auto take_minus = [&] { return consume(cell, "-") || consume(cell, "−"); };
  bool negative = take_minus();
  if (!negative) consume(cell, "+");
  take_unit();
  if (!number.unit.empty() && cell == "-") return number;  // An accountant's zero.
  if (!negative && cell.starts_with('(') && cell.ends_with(')')) {
    negative = true;
    cell = cell.substr(1, cell.size() - 2);
    take_unit();
  }
  std::string plain = negative || take_minus() ? "-" : "";
  if (!take_whole_part(cell, mark, plain)) return std::nullopt;
  if (consume(cell, {&mark, 1})) plain.append(".").append(take_digits(cell));
  if (consume(cell, "e") || consume(cell, "E")) {
    plain += take_minus() ? "e-" : (consume(cell, "+"), "e");
    plain += take_digits(cell);
  }
  consume(cell, kNarrowSpace);
  cell = trim(cell);
  take_unit();
  if (!plain.starts_with('-') && take_minus()) plain.insert(0, "-");
  if (!cell.empty()) return std::nullopt;
  if (percent && number.unit == "%") plain += "e-2";  // Dividing would round twice.
  const auto value = parse_plain(plain);
  if (!value) return std::nullopt;
  number.value = *value;
  return number;
}

}  // namespace architope::table_detail
