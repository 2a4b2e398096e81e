#pragma once

#include "architope/model.h"

namespace architope {

/// A part with fewer held-out rows than this uses the scores of all parts.
inline constexpr std::int64_t kFewestOwnScores = 100;

/// Evenly spaced quantiles of `scores` ([rows, targets]). They are read off the means of runs of
/// scores, so that none is the error of one row.
Tensor sorted_scores(const Tensor& scores);

/// float64 [parts + 1, targets]: the multiples of the spread that give this coverage.
Tensor interval_factors(const Intervals& intervals, double coverage);

}  // namespace architope
