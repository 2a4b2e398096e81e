#pragma once

#include "ensemble/validation.h"
#include "nn/blend.h"

namespace architope {

/// Weights that add up to 1: `steps` times, the member that most lowers the loss of the running
/// mean joins it. Each of `predictions` is for `rows`.
std::vector<double> greedy_weights(const Objective& objective,
                                   const std::vector<Tensor>& predictions, const Rows& rows,
                                   int steps = 12);

struct Mixture : Validated {
  std::vector<double> weights;
};

/// The best weighted mean of `members`. Each fold's held-out predictions use weights chosen on the
/// other folds, so the choice does not flatter them.
Mixture mix(const std::vector<Validated>& members, const Validation& validation);

}  // namespace architope
