#pragma once

#include "ensemble/spread.h"
#include "fit/fit.h"

// A model's intervals, as `fit` makes them and `refit` changes them.
namespace architope {

/// What `model` makes of the `scores` of `rows`.
HeldOut held_out(const Model& model, const Dataset& data, const Rows& rows, const Tensor& scores);

/// Puts the task's calibration before the model's link. The model must have its network.
void calibrate_scores(Fitted& fitted, const Problem& problem);

/// Sets the scores of the fitted model's intervals, and the spread of its f_0. `keys` hold rows
/// together as its folds did.
void calibrate(Fitted& fitted, const Problem& problem, std::span<const std::uint64_t> keys,
               const std::vector<Influence>& influences, const EffortPlan& effort);

/// Calibrates a part's new model on `held`. Beyond the part's dates, its intervals widen as
/// `forecast` shows.
void recalibrate(Model& model, const Problem& problem, int part, const HeldOut& held,
                 const std::optional<Forecast>& forecast);

/// The intervals of a model that stays may widen to cover `held`, and never narrow.
void widen(Model& model, const Problem& problem, int part, const HeldOut& held);

/// Likewise, by one factor for all parts.
void widen_all(Model& model, const Problem& problem, const HeldOut& held);

}  // namespace architope
