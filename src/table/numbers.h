#pragma once

#include <optional>
#include <string_view>

namespace architope::table_detail {

struct Number {
  double value = 0;
  std::string_view unit;  ///< A currency sign, "%" or nothing; never a view of the cell.
};

/// A trimmed cell as a number whose decimal mark is `mark`: with thousands separators, a currency
/// or percent sign (12% is 0.12), or an accountant's brackets. May be infinite, never NaN.
std::optional<Number> parse_number(std::string_view cell, char mark);

/// A number as programs write it: a point, and no signs but + and -.
std::optional<double> parse_plain(std::string_view cell);

}  // namespace architope::table_detail
