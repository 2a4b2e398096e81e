#pragma once

#include "nn/tensors.h"

namespace architope {

/// Which side each row is on, and what it would cost to put it on each other one.
struct Stakes {
  Tensor side;   ///< int64 [rows]
  Tensor costs;  ///< float64 [rows, sides], from 0 to 1; 0 for a row's own side.

  [[nodiscard]] Stakes at(const Rows& rows) const {
    return {take_rows(side, rows), take_rows(costs, rows)};
  }
};

/// A score for each side: a linear function of the features, plus one layer of tanh units.
struct MarginModel {
  Tensor hidden;  ///< float64 [features + 1, units], the biases last.
  Tensor output;  ///< float64 [features + 1 + units, sides]

  [[nodiscard]] ModulePtr module() const;
};

/// The border that leaves the widest margin to the rows of `features`, float64 [rows, features].
///
/// It minimises a squared hinge loss by Levenberg and Marquardt's method, under a penalty that
/// falls until the sides are apart. Only rows within the margin enter a step, so steps are cheap.
MarginModel widest_margin(const Tensor& features, const Stakes& stakes, int units,
                          std::uint64_t seed);

}  // namespace architope
