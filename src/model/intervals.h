#pragma once

#include "architope/model.h"

namespace architope {

/// A part with fewer held-out rows than this uses the scores of all parts.
inline constexpr std::int64_t kFewestOwnScores = 100;

/// `scores` ([rows, targets]) in rising order, thinned to a bounded number.
Tensor sorted_scores(const Tensor& scores);

/// float64 [parts + 1, targets]: the multiples of the spread that give this coverage.
Tensor interval_factors(const Intervals& intervals, double coverage);

}  // namespace architope
