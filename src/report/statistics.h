#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

namespace architope::report_detail {

using Rows = std::span<const std::size_t>;
std::vector<std::size_t> all_rows(std::size_t count);

/// The targets of a page, and how errors in them count.
struct Truth {
  std::span<const double> actual;
  std::span<const float> weights;  ///< Empty if rows count alike.
};

/// What a model says of each row.
struct Predicted {
  std::span<const double> values;
  std::span<const double> losses;  ///< Of the task's own loss; may be empty.
};

/// Weighted sums of errors, which add over disjoint rows. A mean of no rows is NaN.
struct ErrorSums {
  double rows = 0, mass = 0, absolute = 0, squared = 0, own = 0;
  double nonzero_mass = 0, relative = 0;  ///< A zero target has no relative error.

  ErrorSums& operator+=(const ErrorSums& other);
  double mae() const { return absolute / mass; }
  double mape() const { return relative / nonzero_mass; }
  double rmse() const { return std::sqrt(squared / mass); }
  double loss() const { return own / mass; }
};

/// Leaves out rows where either value is not finite.
ErrorSums error_sums(const Truth& truth, const Predicted& predicted, Rows rows);

/// The share of the baseline's error that a model removes, and its 95% interval.
struct Gain {
  double value = NAN;
  double low = NAN, high = NAN;  ///< NaN if the rows are too few to tell.

  bool beyond_noise() const { return low > 0 || high < 0; }
};

struct Gains {
  Gain mae, mape, rmse, loss;
};

double relative_gain(double baseline_error, double error);

/// A seeded bootstrap that draws the same rows for both models, from those that both predict.
Gains paired_gains(const Truth& truth, const Predicted& baseline, const Predicted& predicted,
                   Rows rows);

struct Spread {
  double mean, deviation;
};
Spread spread_of(std::span<const double> values);

/// Whether `lower` is below `higher`, seed for seed, by a paired t-test at 95%.
bool lower_across_seeds(std::span<const double> lower, std::span<const double> higher);

}  // namespace architope::report_detail
