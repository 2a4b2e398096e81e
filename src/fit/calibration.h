#pragma once

#include "fit/fit.h"

// A model's intervals, as `fit` makes them and `refit` changes them.
namespace architope {

/// Sets the scores of the fitted model's intervals, and the spread of its f_0. `keys` are from
/// `Problem::row_keys`.
void calibrate(Fitted& fitted, const Problem& problem, std::span<const std::uint64_t> keys);

/// Calibrates a part's new model on its `misses` at `rows`. Beyond the part's dates, its intervals
/// widen as `forecast` shows.
void recalibrate(Model& model, const Objective& objective, int part, const Tensor& misses,
                 const Rows& rows, const std::optional<Forecast>& forecast);

/// The intervals of a model that stays may widen to cover its `misses`, and never narrow.
void widen(Intervals& intervals, const Problem& problem, int part, const Tensor& misses,
           const Rows& rows);

}  // namespace architope
