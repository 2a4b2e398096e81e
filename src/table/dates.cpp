#include "table/dates.h"

#include <fmt/format.h>

#include <array>
#include <chrono>
#include <cmath>
#include <ctime>
#include <utility>
#include <vector>

#include <clocale>
#include <set>

#include "base/message.h"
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

// 'V', 'W' or 'U' if the format has that number of a week, and otherwise 0.
char week_field(const std::string& format) {
  for (auto at = format.find('%'); at != format.npos; at = format.find('%', at + 2)) {
    if (std::string_view("VWU").contains(format[at + 1])) return format[at + 1];
  }
  return 0;
}

// strptime reads weeks and drops them, so the week takes the place of the minute.
std::string with_week_as_minute(std::string format, char week) {
  format.replace(format.find({'%', week}), 2, "%M");
  if (const auto year = format.find("%G"); year != format.npos) format.replace(year, 2, "%Y");
  return format;
}

// With no weekday in the format, the week's first day.
std::chrono::sys_days day_of_week(const std::tm& fields, const std::string& format, char week) {
  using namespace std::chrono;
  const weekday first = week == 'U' ? Sunday : Monday;
  const bool named = std::ranges::any_of(std::array{"%u", "%w", "%a", "%A"},
                                         [&](auto own) { return format.contains(own); });
  // ISO's first week holds 4 January, and that of the others is the first whole one.
  const sys_days inside = year(fields.tm_year + 1900) / January / (week == 'V' ? 4 : 7);
  return inside - (weekday(inside) - first) + weeks(fields.tm_min - 1) +
         (named ? weekday(fields.tm_wday) - first : days(0));
}

std::chrono::year_month_day day_of(double seconds) {
  return std::chrono::sys_days(std::chrono::days(static_cast<int>(std::floor(seconds / 86400))));
}

}  // namespace

void check_date_format(const std::string& format) {
  const auto has = [&](std::initializer_list<const char*> fields) {
    return std::ranges::any_of(fields, [&](const char* field) { return format.contains(field); });
  };
  const char week = week_field(format);
  const char* fault =
      !format.empty() && !has({"%"}) ? "is not in strptime notation, such as %d/%m/%Y"
      : has({"%Z"}) ? "has %Z, but names of zones are ambiguous. Leave it out: UTC, GMT and "
                      "offsets are read without it"
      : has({"%g"}) || (has({"%G"}) && week != 'V') || (week != 0 && !has({"%G", "%Y"}))
          ? "needs a week and a year of four digits together, as in %G-W%V-%u"
      : week != 0 && has({"%H", "%I", "%M", "%T", "%R", "%r", "%X"})
          ? "has both a week and a time. Leave the time out: it is read without it"
          : nullptr;
  if (fault != nullptr) throw UsageError(message("--date-format {} {}.", quote(format), fault));
}

bool place_in_century(std::span<double> dates, int first_year) {
  using namespace std::chrono;
  std::set<int> years;
  for (const double date : dates) {
    if (!std::isnan(date)) years.insert(static_cast<int>(day_of(date).year()) % 100);
  }
  if (years.empty()) return false;
  // The last year is the one before the widest gap.
  int last = *years.rbegin();
  for (int widest = 0, before = last - 100; const int year : years) {
    if (year - before > widest)
      std::tie(widest, last) = std::pair(year - before, (before + 100) % 100);
    before = year;
  }
  if (first_year == 0) first_year = (last < 50 ? 2000 : 1900) + last - 99;
  bool moved = false;
  for (double& date : dates) {
    if (std::isnan(date)) continue;
    const year_month_day day = day_of(date);
    const year own(first_year + ((static_cast<int>(day.year()) - first_year) % 100 + 100) % 100);
    date += 86400.0 * (sys_days(own / day.month() / day.day()) - sys_days(day)).count();
    moved |= own != day.year();
  }
  return moved;
}

std::optional<double> parse_date(std::string_view cell, const std::string& format, Zone* zone) {
  std::array<char, 80> text{};
  if (cell.size() >= text.size()) return std::nullopt;
  // strptime takes single digits for any field, but 1.2.10 is a version and 202411 is no day.
  if (cell.size() < 8 && (format.ends_with(".%y") || format == "%y.%m.%d" || format == "%Y%m%d"))
    return std::nullopt;
  cell.copy(text.data(), cell.size());
  std::tm fields{.tm_mday = 1, .tm_year = 70};
  // Names of months are English, whatever locale the host has set.
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  const char week = week_field(format);
  const char* end = ::strptime_l(
      text.data(), week == 0 ? format.c_str() : with_week_as_minute(format, week).c_str(), &fields,
      plain);
  if (!end || fields.tm_year + 1900 < 1000) return std::nullopt;
  // These read any whole number or ratio, and must leave a file's other columns alone.
  if (format == "%s" && cell.size() < 9) return std::nullopt;
  if ((format == "%Y" || format == "%m/%Y") && (fields.tm_year < -200 || fields.tm_year > 200))
    return std::nullopt;
  auto day = std::chrono::year(fields.tm_year + 1900) / (fields.tm_mon + 1) / fields.tm_mday;
  if (!day.ok() || (week != 0 && fields.tm_min > 53)) return std::nullopt;
  if (week != 0) {
    day = day_of_week(fields, format, week);
    const int number = std::exchange(fields.tm_min, 0);
    // An ISO week belongs to the year of its Thursday.
    const std::chrono::year_month_day thursday =
        day_of_week({.tm_min = number, .tm_year = fields.tm_year, .tm_wday = 4}, "%u", 'V');
    if (week == 'V' && static_cast<int>(thursday.year()) != fields.tm_year + 1900)
      return std::nullopt;
  }
  const auto note = [&](Zone own) {
    if (zone != nullptr) *zone = own;
  };
  note(fields.tm_gmtoff != 0                     ? Zone::offset
       : format == "%s" || format.contains("%z") ? Zone::utc
                                                 : Zone::none);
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
  const auto ahead = parse_zone(rest);
  if (!trim(rest).empty()) note(ahead == 0 ? Zone::utc : Zone::offset);
  return ahead ? std::optional(seconds - *ahead) : std::nullopt;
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
      "%y/%m/%d",      "%y.%m.%d",    "%m.%d.%Y",       "%d %b, %Y", "%Y %b %d",
      "%Y年%m月%d日",  "%m/%Y",       "%YM%m",          "%b-%Y",     "%b-%y",
      "%Y%m%dT%H%M%S", "%d/%b/%Y:%T", "%a %b %d %T %Y", "%G-W%V-%u", "%G-W%V"};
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
