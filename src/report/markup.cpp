#include "report/markup.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace architope::report_detail {
namespace {

constexpr const char* no_value = "–";

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

}  // namespace

std::string escaped(std::string_view text) {
  constexpr std::string_view special = "&<>\"'";
  std::string out;
  for (const char byte : text) {
    if (special.find(byte) != std::string_view::npos) {
      out += fmt::format("&#{};", int{byte});
    } else {
      // XML forbids control characters, even as references.
      out += static_cast<unsigned char>(byte) < ' ' ? ' ' : byte;
    }
  }
  return out;
}

std::size_t character_count(std::string_view text) {
  return std::ranges::count_if(text, starts_character);
}

std::string shortened(std::string_view text, std::size_t characters) {
  if (character_count(text) <= characters) return std::string(text);
  std::size_t end = 0;
  for (std::size_t seen = 0; end < text.size(); ++end) {
    if (starts_character(text[end]) && ++seen >= characters) break;
  }
  return fmt::format("{}…", text.substr(0, end));
}

std::string number_text(double value) {
  if (!std::isfinite(value)) return no_value;
  const double size = std::abs(value);
  if (size == 0) return "0";
  const std::string digits =
      size >= 999.95 && size < 1e9 ? count_text(std::llround(size)) : fmt::format("{:#.4g}", size);
  return (value < 0 ? "−" : "") + digits;
}

std::string seconds_text(double seconds) {
  if (!std::isfinite(seconds)) return number_text(seconds);
  if (seconds >= 7200) return fmt::format("{:.1f} h", seconds / 3600);
  if (seconds >= 120) return fmt::format("{:.1f} min", seconds / 60);
  return fmt::format("{:.{}f} s", seconds, seconds < 1 ? 2 : 1);
}

std::string percent_text(double fraction) {
  if (!std::isfinite(fraction)) return no_value;
  const double size = 100 * std::abs(fraction);
  const std::string digits =
      size < 1000 ? fmt::format("{:.{}f}", size, size < 1 ? 2 : 1) : number_text(size);
  return (fraction < 0 ? "−" : "") + digits + "%";
}

std::string signed_percent_text(double fraction) {
  return (std::isfinite(fraction) && fraction > 0 ? "+" : "") + percent_text(fraction);
}

std::string count_text(std::size_t count) { return fmt::to_string(fmt::group_digits(count)); }

std::string count_text(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count_text(count), noun, count == 1 ? "" : "s");
}

std::string section(std::string_view heading, std::string_view body) {
  return body.empty() ? "" : fmt::format("<section><h2>{}</h2>\n{}</section>\n", heading, body);
}

std::string note(std::string_view html) { return fmt::format("<p class='note'>{}</p>\n", html); }

std::string table(std::string_view header_cells, std::string_view rows) {
  return fmt::format(
      "<div class='table'><table><thead><tr>{}</tr></thead><tbody>\n{}</tbody></table></div>\n",
      header_cells, rows);
}

std::string bar_cell(double value, double largest) {
  const double share = value > 0 && std::isfinite(value) ? std::min(value / largest, 1.0) : 0;
  return fmt::format("<td class='bar'><div style='width:{:.1f}%'></div></td>", 100 * share);
}

}  // namespace architope::report_detail
