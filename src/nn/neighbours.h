#pragma once

#include "architope/module.h"

namespace architope {

/// The weight of a point at a squared distance: close to exp(-distance), but 0 from 8 on.
Tensor closeness(const Tensor& squared_distance);

/// The mean of `values` over the last dimension, as if `prior` more weight lay on a value of 0.
Tensor shrunk_mean(const Tensor& weights, const Tensor& values, const Tensor& prior);

/// A weighted mean of the values at nearby points, which fades to 0 far from all of them.
///
/// A k-d tree sends a row to a cell, and each cell lists the points nearest to it. So a row costs
/// the same whatever the number of points, and needs only operations that can be traced.
class Neighbours : public Module {
 public:
  /// `coordinates` maps rows to float32 positions, such as `points`; `values` has one a point.
  Neighbours(ModulePtr coordinates, const Tensor& points, const Tensor& values, double prior);
  explicit Neighbours(State state);

  Tensor forward(const Tensor& x) override;

  struct Nearby {
    Tensor points, weights;  ///< int64 and float32 [rows, listed]
  };
  [[nodiscard]] Nearby nearby(const Tensor& positions) const;

 private:
  [[nodiscard]] Tensor in_a_loop(const Tensor& positions) const;

  int depth_;
};

}  // namespace architope
