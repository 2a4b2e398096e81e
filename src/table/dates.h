#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "architope/table.h"

namespace architope::table_detail {

/// Unix seconds. After `format`, in strptime notation, the cell may hold a time and a zone offset.
std::optional<double> parse_date(std::string_view cell, const std::string& format,
                                 Zone* zone = nullptr);

/// A format that `parse_date` cannot follow is a UsageError.
void check_date_format(const std::string& format);

/// Moves dates of two-digit years into the century from `first_year`. If that is 0, it is the one
/// that keeps them closest together, with the last before 2050. Returns whether any moved.
bool place_in_century(std::span<double> dates, int first_year);

/// Seconds after midnight, from hh:mm[:ss[.fff]] [AM|PM].
std::optional<double> parse_time(std::string_view cell);

/// hh:mm:ss, with microseconds if there are any.
std::string format_time(double seconds);

/// The formats that are tried without being asked for.
std::span<const std::string> usual_date_formats();
/// Tried where those do not do: beside them, they would make ordinary files ambiguous.
std::span<const std::string> rarer_date_formats();

}  // namespace architope::table_detail

namespace architope {

/// Unix seconds as an ISO date, with the time unless it is midnight.
std::string format_date(double seconds);

}  // namespace architope
