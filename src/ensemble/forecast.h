#pragma once

#include "ensemble/correction.h"
#include "ensemble/race.h"

namespace architope {

/// What a model does past the dates that it was trained on.
struct Forecast {
  int column = 0;
  Rows latest;          ///< The rows of the latest period.
  Tensor predicted;     ///< For those, by networks that saw only earlier rows.
  PartitionPtr beyond;  ///< One part: the dates outside the training range.
  ModulePtr model;      ///< For that part. Null if f_0 leans on no nearby dates, and can serve.

  /// `inside` within the training range, and `outside` beyond it.
  [[nodiscard]] ModulePtr divide(ModulePtr inside, ModulePtr outside) const;
};

/// Empty if `rows` have no date, or no latest period to hold out.
std::optional<Forecast> fit_forecast(const Global& global, const Correction& correction,
                                     const Rows& rows, Effort effort);

}  // namespace architope
