#include "table/dates.h"

#include <fmt/format.h>

#include <array>
#include <chrono>
#include <cmath>
#include <ctime>
#include <vector>

#include <clocale>
#include "table/cells.h"

namespace architope::table_detail {
namespace {

// A field of `least` to two digits, or -1.
int take_field(std::string_view& text, int least) {
  int value = 0, count = 0;
  for (; count < 2 && !text.empty() && is_digit(text[0]); ++count, text.remove_prefix(1)) {
    value = value * 10 + (text[0] - '0');
  }
  return count >= least ? value : -1;
}

double take_fraction(std::string_view& text) {
  if (!consume(text, ".") && !consume(text, ",")) return 0;
  double digits = 0, scale = 1;
  for (; !text.empty() && is_digit(text[0]); text.remove_prefix(1), scale *= 10) {
    digits = digits * 10 + (text[0] - '0');
  }
  return digits / scale;
}

std::optional<double> take_clock(std::string_view& text) {
  int hour = take_field(text, 1);
  if (hour < 0 || !consume(text, ":")) return std::nullopt;
  const int minute = take_field(text, 2);
  const bool has_seconds = consume(text, ":");
  const double second = has_seconds ? take_field(text, 2) : 0;
  const double fraction = has_seconds ? take_fraction(text) : 0;
  if (minute < 0 || minute > 59 || second < 0 || second > 60) return std::nullopt;
  consume(text, "\u202F");
  text = trim(text);
  for (const std::string_view half : {"am", "pm", "a.m.", "p.m."}) {
    if (!spells(text.substr(0, half.size()), half)) continue;
    if (hour > 12) return std::nullopt;
    hour = hour % 12 + (half[0] == 'p' ? 12 : 0);
    text.remove_prefix(half.size());
  }
  const double seconds = hour * 3600 + minute * 60 + second + fraction;
  return seconds <= 86400 ? std::optional(seconds) : std::nullopt;
}

// Seconds ahead of UTC; nothing at all is UTC.
std::optional<int> parse_zone(std::string_view text) {
  text = trim(text);
  for (const auto* utc : {"Z", "UTC", "GMT"}) consume(text, utc);
  if (text.empty()) return 0;
  const int sign = consume(text, "+") ? 1 : consume(text, "-") ? -1 : 0;
  const int hours = take_field(text, 2);
  consume(text, ":");
  const int minutes = text.empty() ? 0 : take_field(text, 2);
  if (sign == 0 || hours < 0 || hours > 14 || minutes < 0 || !text.empty()) return std::nullopt;
  return sign * (hours * 3600 + minutes * 60);
}

}  // namespace

std::optional<double> parse_date(std::string_view cell, const std::string& format) {
  std::array<char, 80> text{};
  if (cell.size() >= text.size()) return std::nullopt;
  // strptime takes single digits for any field, but 1.2.10 is a version and 202411 is no day.
  if (cell.size() < 8 && (format.ends_with(".%y") || format == "%y.%m.%d" || format == "%Y%m%d"))
    return std::nullopt;
  cell.copy(text.data(), cell.size());
  std::tm fields{.tm_mday = 1, .tm_year = 70};
  // Names of months are English, whatever locale the host has set.
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  const char* end = ::strptime_l(text.data(), format.c_str(), &fields, plain);
  if (!end || fields.tm_year + 1900 < 1000) return std::nullopt;
  // These read any whole number or ratio, and must leave a file's other columns alone.
  if (format == "%s" && cell.size() < 9) return std::nullopt;
  if ((format == "%Y" || format == "%m/%Y") && (fields.tm_year < -200 || fields.tm_year > 200))
    return std::nullopt;
  const auto day = std::chrono::year(fields.tm_year + 1900) / (fields.tm_mon + 1) / fields.tm_mday;
  if (!day.ok()) return std::nullopt;
  double seconds = std::chrono::sys_days(day).time_since_epoch().count() * 86400.0 +
                   fields.tm_hour * 3600 + fields.tm_min * 60 + fields.tm_sec - fields.tm_gmtoff;
  auto rest = cell.substr(end - text.data());
  if (rest.empty()) return seconds;
  if (format.ends_with("%S") || format.ends_with("%T")) {
    seconds += take_fraction(rest);
  } else if (!format.ends_with("%M")) {
    if (!consume(rest, "T") && !consume(rest, ",") && !consume(rest, " ")) return std::nullopt;
    rest = trim(rest);
    const auto time = take_clock(rest);
    if (!time) return std::nullopt;
    seconds += *time;
  }
  const auto zone = parse_zone(rest);
  return zone ? std::optional(seconds - *zone) : std::nullopt;
}

std::optional<double> parse_time(std::string_view cell) {
  const auto time = take_clock(cell);
  return cell.empty() ? time : std::nullopt;
}

std::string format_time(double seconds) {
  const auto micro = std::llround(seconds * 1e6), whole = micro / 1'000'000;
  return fmt::format("{:02}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60) +
         (micro % 1'000'000 == 0 ? "" : fmt::format(".{:06}", micro % 1'000'000));
}

std::span<const std::string> usual_date_formats() {
  static const std::vector<std::string> formats = {
      "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d/%m/%Y",     "%m/%d/%Y",     "%d/%m/%y", "%m/%d/%y",
      "%d-%m-%Y", "%m-%d-%Y", "%d-%m-%y", "%m-%d-%y",     "%y-%m-%d",     "%d.%m.%Y", "%d.%m.%y",
      "%d %b %Y", "%d %b %y", "%d-%b-%Y", "%d-%b-%y",     "%d/%b/%Y",     "%Y-%b-%d", "%b %d, %Y",
      "%b %d %Y", "%b %Y",    "%Y-%m",    "%a, %d %b %Y", "%a, %b %d, %Y"};
  return formats;
}

std::span<const std::string> rarer_date_formats() {
  static const std::vector<std::string> formats = {
      "%y/%m/%d", "%y.%m.%d", "%m.%d.%Y", "%d %b, %Y",     "%Y %b %d",    "%Y年%m月%d日",  "%m/%Y",
      "%YM%m",    "%b-%Y",    "%b-%y",    "%Y%m%dT%H%M%S", "%d/%b/%Y:%T", "%a %b %d %T %Y"};
  return formats;
}

}  // namespace architope::table_detail

namespace architope {

std::string format_date(double seconds) {
  if (!(std::abs(seconds) < 9e11)) return fmt::format("{}", seconds);  // Past chrono's years.
  const auto days = static_cast<int>(std::floor(seconds / 86400));
  const std::chrono::year_month_day day{std::chrono::sys_days(std::chrono::days(days))};
  const double time = seconds - days * 86400.0;
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(day.year()),
                     static_cast<unsigned>(day.month()), static_cast<unsigned>(day.day())) +
         (time == 0 ? "" : " " + table_detail::format_time(time));
}

}  // namespace architope
