#pragma once

#include "architope/model.h"

namespace architope {

/// A part with fewer held-out rows than this uses the scores of all parts.
inline constexpr std::int64_t kFewestOwnScores = 100;

/// Evenly spaced quantiles of each column of `values`, under the rows' `weights` if there are any.
/// They are read off the means of runs of values, so that none is that of one row.
Tensor pooled_quantiles(const Tensor& values, const std::vector<float>& weights = {});

/// `scores` is [rows, 2 targets], as `Task::misses`. With enough rows each end of an interval keeps
/// its own quantiles, and otherwise the two share those of the greater score.
Tensor sorted_scores(const Tensor& scores, const std::vector<float>& weights = {});

/// float64 [rows, 2 targets]: how far intervals reach below and above `predicted`, up to a factor.
Tensor spread_at(Module& spread, const Tensor& x, const Tensor& predicted);

/// float64 [2 targets]: the multiples of the spread that give this coverage, by `sorted_scores`.
/// Undefined if those are too few to promise it.
Tensor score_factors(const Tensor& scores, std::int64_t targets, double coverage);

/// float64 [parts + 1, 2 targets]: those of each part.
Tensor interval_factors(const Model& model, double coverage);

}  // namespace architope
