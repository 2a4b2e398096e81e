#pragma once

#include "ensemble/influence.h"
#include "ensemble/race.h"

namespace architope {

/// What a model does past the dates that it was trained on.
struct Forecast {
  int column = 0;
  Rows latest;       ///< The rows of the latest period.
  Tensor predicted;  ///< For those, by models that saw only earlier rows.
  ModulePtr model;   ///< For dates beyond. Null if f_0 was made for them.
  Rows recent;       ///< The last rows, whose level is followed. Empty if that does not gain.
};

/// The first date among `influences`, which rank a table's own columns.
std::optional<int> leading_date(const Dataset& data, const std::vector<Influence>& influences);

/// Weighs `candidates`, without what only fills in between dates, and a straight line on the latest
/// period by `column`. Empty if `rows` have no such period to hold out.
std::optional<Forecast> fit_forecast(const Validation& whole,
                                     const std::vector<Candidate>& candidates, int column,
                                     const Rows& rows);

/// For a model whose folds went forward in `column`.
Forecast forward_forecast(const Validated& validated, const Validation& validation, int column);

/// Whether enough of `rows` are recent, or no level is followed.
bool shows_level(const Forecast& forecast, const Rows& rows);

/// `model`, moved past the last date by its errors on those of `rows` that are recent.
ModulePtr following_level(const ModulePtr& model, const Forecast& forecast,
                          const Objective& objective, const Rows& rows);

}  // namespace architope
