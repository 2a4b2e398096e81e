#pragma once

#include "features/dataset.h"

namespace architope {

/// Points whose residuals should predict one another. Residuals are of about size 1.
struct MetricProblem {
  Tensor points;     ///< float32 [points, axes]
  Tensor residuals;  ///< float32 [points]
  Tensor keys;       ///< int64 [points]; points of one key never inform each other.
  Rows queries;      ///< The points to predict.
  Tensor wanted;     ///< float32 [points]: what is left to predict at each.
  bool squared = false;
  int rounds = 6;
  std::uint64_t seed = 0;
};

struct Metric {
  Tensor scales;  ///< float32 [axes]
  double prior = 0, clip = 0;
};

/// The residuals, clipped softly so that one outlier cannot dominate.
Tensor softened(const Tensor& residuals, const Tensor& clip);

/// Learns by gradient descent how far each axis counts, from the proportions in `start`.
Metric learn_metric(const MetricProblem& problem, const Tensor& start);

}  // namespace architope
