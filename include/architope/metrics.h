#pragma once

#include "architope/module.h"

namespace architope {

/// In the target's own units; several targets count alike. Figures that do not exist are NaN.
struct Metrics {
  double mae = 0, mse = 0, rmse = 0, r2 = 0;
  double mape = 0;  ///< In percent of the true value, where that is not zero.
  double bias = 0;  ///< Mean of prediction minus truth.
  std::int64_t rows = 0, zero_targets = 0;
  std::map<std::string, double> own;  ///< Those of the task, by name.
  /// The weight of the rows of each actual class, by predicted class. Empty with no classes.
  std::vector<std::vector<double>> confusion;

  /// A figure by the name that it has in JSON, or NaN.
  [[nodiscard]] double named(const std::string& name) const;
};

/// Both tensors are [rows, targets]; `weights` is empty or has one for each row.
Metrics measure(const Tensor& predicted, const Tensor& actual,
                const std::vector<float>& weights = {});

void to_json(Json& json, const Metrics& metrics);
void from_json(const Json& json, Metrics& metrics);

/// With e_n the integral of |error|^p over part n under the data's measure, so that a part counts
/// by its mass:
struct Norms {
  double composite = 0;  ///< max_n e_n^(1/p)
  double local = 0;      ///< sum_n 2^-n e_n / (1 + e_n), from n = 1
};

/// `part` is int64 [rows], in [0, `parts`).
Norms measure_norms(const Tensor& predicted, const Tensor& actual, const Tensor& part, int parts,
                    double p = 1);

}  // namespace architope
