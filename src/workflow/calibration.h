#pragma once

#include "workflow/fit.h"

// A model's intervals, as `fit` makes them and `refit` changes them.
namespace architope {

/// `keys` are from `Problem::row_keys`.
Intervals calibrate(const Fitted& fitted, const Problem& problem,
                    std::span<const std::uint64_t> keys);

/// The model's intervals for `partition`, which has more parts. Those use the scores of f_0.
Intervals extended_intervals(const Model& model, const PartitionPtr& partition);

/// Calibrates a part's intervals on its `errors` at `rows`. Its dates count as known from now on,
/// so its intervals widen only beyond them: as `forecast` shows, or else as f_0's do.
void recalibrate(Model& model, const Problem& problem, int part, const Tensor& errors,
                 const Rows& rows, const std::optional<Forecast>& forecast);

}  // namespace architope
