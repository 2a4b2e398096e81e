#pragma once

#include "ensemble/validation.h"
#include "nn/blend.h"

namespace architope {

/// `steps` times, the member that most lowers the loss of the running mean joins it. Returns the
/// members in the order in which they joined, up to the lowest loss. Each of `predictions` is for
/// `rows`.
std::vector<int> greedy_order(const Objective& objective, const std::vector<Tensor>& predictions,
                              const Rows& rows, int steps);

/// Weights that add up to 1. Few rows would let a greedy choice follow their noise, so it is then
/// made on several resamples of them, and averaged.
std::vector<double> greedy_weights(const Objective& objective,
                                   const std::vector<Tensor>& predictions, const Rows& rows);

struct Mixture : Validated {
  std::vector<double> weights;
};

/// The best weighted mean of `members`. Each fold's held-out predictions use weights chosen on the
/// other folds, so the choice does not flatter them.
Mixture mix(const std::vector<Validated>& members, const Validation& validation);

/// The members' models under `weights`.
ModulePtr blend_of(const std::vector<Validated>& members, std::span<const double> weights);

/// Gives a trial of this weight its share of `models` copies: none for no weight, and else 1 or
/// more.
void allot_copies(Trial& trial, double weight, int models);

}  // namespace architope
