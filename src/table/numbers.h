#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace architope::table_detail {

struct Number {
  double value = 0;
  std::string unit;  ///< A currency sign, "%", a word such as "km/h", or nothing.
};

/// A trimmed cell as a number whose decimal mark is `mark`: with thousands separators, a sign or
/// a unit, or an accountant's brackets. 12% is 0.12 if `percent`, and otherwise 12. May be
/// infinite, never NaN.
std::optional<Number> parse_number(std::string_view cell, char mark, bool percent = false);

/// Whether a unit is a word, and neither a currency nor a percent sign.
bool is_word_unit(std::string_view unit);

/// Whether two spellings name one unit, as "mi." and "mi" or "Hour" and "hours" do.
bool same_unit(std::string_view first, std::string_view second);

/// With the digits of other scripts, and full-width signs, as ASCII's. Nothing if there are none.
std::optional<std::string> with_plain_digits(std::string_view cell, char mark = '.');

/// A number as programs write it: a point, and no signs but + and -.
std::optional<double> parse_plain(std::string_view cell);

}  // namespace architope::table_detail
