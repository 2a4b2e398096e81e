#pragma once

#include "ensemble/validation.h"

namespace architope {

/// How far a model errs at each row, up to a factor.
struct Spread {
  ModulePtr model;  ///< Always positive.
  Tensor scores;    ///< |error| / spread, in the order of `Validation::held`, each out of fold.
};

/// Learns the size of the held-out `misses`. `keys` hold rows of the table together, as in the
/// folds.
Spread fit_spread(const Tensor& misses, const Validation& validation,
                  std::span<const std::uint64_t> keys);

}  // namespace architope
