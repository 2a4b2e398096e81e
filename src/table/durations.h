#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

namespace architope::table_detail {

/// The unit of a column of durations.
inline constexpr std::string_view kSeconds = "s";

/// What a column's format holds if it had cells of two fields, which might also be hours and
/// minutes.
inline constexpr const char* kMinutesAndSeconds = "%M:%S";
inline bool is_minutes_and_seconds(std::string_view cell) {
  return std::ranges::count(cell, ':') == 1;
}

/// Seconds, from m:ss, h:mm:ss, "2 days 01:30:00", "1h 30min" or ISO's PT1H30M.
std::optional<double> parse_duration(std::string_view cell);

}  // namespace architope::table_detail
