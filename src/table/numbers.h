#pragma once

#include <optional>
#include <string_view>

namespace architope::table_detail {

struct Number {
  double value = 0;
  std::string_view unit;  ///< A currency sign, "%" or nothing; never a view of the cell.
};

/// A trimmed cell as a number whose decimal mark is `mark`: with thousands separators, a currency
/// or percent sign, or an accountant's brackets. 12% is 0.12 if `percent`, and otherwise 12. May be
/// infinite, never NaN.
std::optional<Number> parse_number(std::string_view cell, char mark, bool percent = false);

/// A number as programs write it: a point, and no signs but + and -.
std::optional<double> parse_plain(std::string_view cell);

}  // namespace architope::table_detail
