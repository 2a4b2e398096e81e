#pragma once

#include "architope/training.h"
#include "features/dataset.h"

namespace architope {

/// "mae", "mse", "huber", "huber:DELTA" or "quantile:Q"; anything else is a UsageError.
Loss parse_loss(const std::string& text);
std::string loss_name(const Loss& loss);

/// The user's loss in the target's own units: what every choice between models is made on.
class Objective {
 public:
  /// Huber's parameter is in standard deviations over `rows`, by which several targets are also
  /// put on one scale.
  Objective(const Loss& loss, const Dataset& data, const Rows& rows);

  /// The weighted loss of each of `rows`. `predicted` is float64 [rows, targets], in their order.
  [[nodiscard]] std::vector<double> losses(const Tensor& predicted, const Rows& rows) const;
  /// Their sum over that of the weights; infinite where that is not a number.
  [[nodiscard]] double mean(const Tensor& predicted, const Rows& rows) const;

  [[nodiscard]] const Dataset& data() const { return data_; }
  [[nodiscard]] const Loss& loss() const { return loss_; }

 private:
  Loss loss_;
  const Dataset& data_;
  std::vector<double> factors_;
};

/// Whether `after` is lower than `before`, row by row, by more than `margin` standard errors.
bool gains_beyond_noise(std::span<const double> before, std::span<const double> after,
                        double margin);

}  // namespace architope
