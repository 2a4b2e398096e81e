#pragma once

#include "workflow/fit.h"

// A model's intervals, as `fit` makes them and `refit` changes them.
namespace architope {

/// `keys` are from `Problem::row_keys`.
Intervals calibrate(const Fitted& fitted, const Problem& problem,
                    std::span<const std::uint64_t> keys);

/// The model's intervals for `partition`, which has more parts. Those use the scores of f_0.
Intervals extended_intervals(const Model& model, const PartitionPtr& partition);

/// Calibrates the intervals of a part's new network on its `errors` at `rows`. Beyond the dates
/// of `known`, they widen as `forecast` shows.
void recalibrate(Model& model, const Problem& problem, int part, const Tensor& errors,
                 const Rows& rows, const std::vector<Input>& known,
                 const std::optional<Forecast>& forecast);

/// The intervals of a network that stays may widen to cover its `errors`, and never narrow.
void widen(Intervals& intervals, const Problem& problem, int part, const Tensor& errors,
           const Rows& rows);

}  // namespace architope
