#pragma once

#include "ensemble/correction.h"
#include "ensemble/race.h"

namespace architope {

/// What a model does past the dates that it was trained on.
struct Forecast {
  int column = 0;
  Rows latest;                       ///< The rows of the latest period.
  Tensor predicted;                  ///< For those, by networks that saw only earlier rows.
  std::vector<PartitionPtr> beyond;  ///< For each date column, one part: outside its range.
  ModulePtr model;  ///< For those parts. Null if f_0 leans on no nearby dates, and can serve.

  /// `inside` within the training range, and `outside` beyond it.
  [[nodiscard]] ModulePtr divide(ModulePtr inside, const ModulePtr& outside) const;
};

/// Empty if `rows` have no date, or no latest period to hold out. That period is by the first
/// date among `influences`, which rank the table's own columns.
std::optional<Forecast> fit_forecast(const Global& global, const Correction& correction,
                                     const std::vector<Influence>& influences, const Rows& rows,
                                     Effort effort);

}  // namespace architope
