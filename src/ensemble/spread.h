#pragma once

#include "ensemble/policy.h"
#include "ensemble/validation.h"

namespace architope {

/// Rows with what was predicted for them by models that had not seen them.
struct HeldOut {
  Rows rows;
  Tensor predicted;  ///< float64 [rows, targets]
  Tensor misses;     ///< float64 [rows, 2 targets], from `Task::misses`.
};

/// How far a model errs to either side at each row, up to a factor.
struct Spread {
  ModulePtr model;  ///< From the columns followed by the predictions. Always positive.
  Tensor scores;    ///< miss / spread for each held-out row, each out of fold.
};

/// Learns a high quantile of the misses on each side. `keys` hold rows of the table together, as in
/// the folds. `hint`, unless it is null, gives each row one more column to go by.
Spread fit_spread(const HeldOut& held, const Validation& validation,
                  std::span<const std::uint64_t> keys, const ModulePtr& hint,
                  const EffortPlan& effort);

/// A column's known range, and how far the spread grows for each unit that a row lies outside it.
struct Fringe {
  int column = 0;
  double low = 0, high = 0, slope = 0;
};

/// The sum of that growth over the `fringes`, times each of `sizes`. Null if nothing grows.
ModulePtr fringe_spread(const std::vector<Fringe>& fringes, const Tensor& sizes);

}  // namespace architope
