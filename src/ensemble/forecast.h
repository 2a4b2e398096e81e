#pragma once

#include "ensemble/correction.h"
#include "ensemble/race.h"

namespace architope {

/// What a model does past the dates that it was trained on.
struct Forecast {
  int column = 0;
  Rows latest;       ///< The rows of the latest period.
  Tensor predicted;  ///< For those, by networks that saw only earlier rows.
  ModulePtr model;   ///< For dates beyond. Null if f_0 leans on no nearby dates, and can serve.
};

/// Whether f_0 fills in between known dates, in ways that fail beyond them.
bool leans_on_nearby_dates(const Ensemble& ensemble, const Correction& correction);

/// Tries `leader` on the latest period or, if `apart`, trains other networks for the dates beyond.
/// Empty if `rows` have no date, or no latest period to hold out. That period is by the first date
/// among `influences`, which rank the table's own columns.
std::optional<Forecast> fit_forecast(const Validation& whole, const Candidate& leader, bool apart,
                                     const std::vector<Influence>& influences, const Rows& rows,
                                     const EffortPlan& effort);

}  // namespace architope
