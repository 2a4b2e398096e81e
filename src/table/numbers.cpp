#include "table/numbers.h"

#include <utf8proc.h>

#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include "base/names.h"
#include "table/cells.h"

namespace architope::table_detail {
namespace {

constexpr auto kUnits =
    std::to_array<std::string_view>({"%", "$", "€", "£", "¥", "₹", "₩", "₽", "₺", "₪", "R$", "US$",
                                     "Rs.", "Rs", "USD", "EUR", "GBP", "CHF", "INR"});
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

// Digits in it would make a code of the cell, but for a power, as in m2. 4th is a rank.
bool may_be_unit(std::string_view text) {
  // A capital begins the rest of an address, or is a seat or a flat, as in 12A.
  const bool capital = !text.empty() && text[0] >= 'A' && text[0] <= 'Z';
  if (capital && (text.size() == 1 ? !std::string_view("KLMVW").contains(text[0])
                                   : text.contains(' ') && !text.starts_with("Sq")))
    return false;
  if (text.size() > 1 && (text.ends_with("m2") || text.ends_with("m3"))) text.remove_suffix(1);
  const auto is_letter = [](unsigned char c) {
    return c >= 0x80 || (to_lower(c) >= 'a' && to_lower(c) <= 'z');
  };
  return !text.empty() && text.size() <= 20 && is_letter(text[0]) &&
         std::ranges::none_of(text, is_digit) && std::ranges::count(text, ' ') < 2 &&
         !std::ranges::contains(std::array{"st", "nd", "rd", "th", "e"}, name_key(text));
}

std::string unit_key(std::string_view unit) {
  std::string key = name_key(unit, true);
  std::erase_if(key, [](char c) { return c == '.' || c == ' '; });
  if (key.size() > 2 && key.ends_with('s') && !key.ends_with("/s")) key.pop_back();
  if (key == "inche") key.pop_back();
  // In a symbol, letter case tells milli from mega, and bits from bytes.
  return key.size() > 3 || to_lower(key[0]) == 'k' || spells(key, "cc")
             ? name_key(key, key.contains('B'))
             : key;
}

int plain_digit(int letter) {
  // Unicode lays each script's digits out from 0 to 9, though some such runs adjoin.
  int before = 0;
  while (utf8proc_category(letter - before - 1) == UTF8PROC_CATEGORY_ND) ++before;
  return '0' + before % 10;
}

}  // namespace

bool is_word_unit(std::string_view unit) {
  return !unit.empty() && !std::ranges::contains(kUnits, unit);
}

bool same_unit(std::string_view first, std::string_view second) {
  return first == second || unit_key(first) == unit_key(second);
}

std::optional<std::string> with_plain_digits(std::string_view cell, char mark) {
  if (cell.size() > 200 || std::ranges::all_of(cell, [](unsigned char c) { return c < 0x80; }))
    return {};
  std::string plain = respell(cell, [&](int letter) -> int {
    if (letter >= U'！' && letter <= U'～') return letter - U'！' + '!';
    if (letter == U'٫') return mark;
    if (letter == U'٬') return '\'';
    return utf8proc_category(letter) == UTF8PROC_CATEGORY_ND ? plain_digit(letter) : letter;
  });
  return plain == cell ? std::nullopt : std::optional(std::move(plain));
}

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
  if (const auto plain = with_plain_digits(cell, mark)) return parse_number(*plain, mark, percent);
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
  const bool exponent =
      cell.size() > 1 && to_lower(cell[0]) == 'e' &&
      (is_digit(cell[1]) || cell[1] == '+' || cell[1] == '-' || cell.substr(1).starts_with("−"));
  if (exponent) {
    cell.remove_prefix(1);
    plain += take_minus() ? "e-" : (consume(cell, "+"), "e");
    plain += take_digits(cell);
  }
  consume(cell, kNarrowSpace);
  cell = trim(cell);
  const std::string_view after = cell;
  // A leading zero makes a code, as in 0115A.
  const bool padded = plain.size() > 1 && plain[0] == '0' && is_digit(plain[1]);
  const bool signed_before = !number.unit.empty();
  take_unit();
  if (!plain.starts_with('-') && take_minus()) plain.insert(0, "-");
  if (!cell.empty() && !padded && may_be_unit(after)) {
    // Such as "$5 million", whose sign and word make one unit.
    number.unit = (signed_before ? number.unit : "") + std::string(after);
    cell = {};
  }
  if (!cell.empty()) return std::nullopt;
  if (percent && number.unit == "%") plain += "e-2";  // Dividing would round twice.
  const auto value = parse_plain(plain);
  if (!value) return std::nullopt;
  number.value = *value;
  return number;
}

}  // namespace architope::table_detail
