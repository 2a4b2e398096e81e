#pragma once

#include "architope/schema.h"

namespace architope {

inline constexpr double kDay = 86400, kYearInDays = 365.2425;

/// Columns that follow from dates with no fitting: the weekday, the day of the year, the time of
/// day, and the moment that a date and a separate hour or time make together.
struct Calendar {
  std::vector<Input> inputs;  ///< The given ones, then the derived ones.
  ModulePtr module;           ///< Appends the derived columns, after any `known_label_scores`.
};

Calendar make_calendar(const std::vector<Input>& inputs);

/// Those of a calendar's inputs that are dates, each in its finest form.
std::vector<int> moments_of(const std::vector<Input>& inputs);

}  // namespace architope
