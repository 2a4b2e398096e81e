#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace architope::report_detail {

/// Safe as the content of an HTML or SVG element, and inside a quoted attribute.
std::string escaped(std::string_view text);

/// Code points of UTF-8, as a stand-in for width.
std::size_t character_count(std::string_view text);
std::string shortened(std::string_view text, std::size_t characters);

// A value that is not finite is written as a dash.
std::string number_text(double value);  ///< About four significant digits.
std::string seconds_text(double seconds);
std::string percent_text(double fraction);
std::string signed_percent_text(double fraction);
std::string count_text(std::size_t count);                         ///< "12,000"
std::string count_text(std::size_t count, std::string_view noun);  ///< "12,000 rows"

/// Empty if `body` is.
std::string section(std::string_view heading, std::string_view body);
std::string note(std::string_view html);
std::string table(std::string_view header_cells, std::string_view rows);
/// A bar of `value / largest` of the width of its table cell.
std::string bar_cell(double value, double largest);

}  // namespace architope::report_detail
