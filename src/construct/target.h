#pragma once

#include "architope/construct.h"

namespace architope {

inline constexpr int kMaxVariables = 8;

/// x in one dimension, unless `options.function` calls it x1; otherwise x1 and on.
std::vector<std::string> variable_names(const ConstructOptions& options);

/// Point `index` of Halton's sequence, which fills [0, 1) evenly on each of `kMaxVariables` axes.
double halton(std::int64_t index, int axis);

/// Rounded up to 3 digits, for a figure that a message tells the user to pass.
double rounded_up(double value);

/// The function that a construction follows, on a cube that has been checked.
class Target {
 public:
  using Point = std::span<const double>;

  Target(const Function& g, const ConstructOptions& options);

  /// A value that is not finite is a UsageError.
  double operator()(Point x) const;
  /// float64 [rows, 1], at each row of `x`.
  [[nodiscard]] Tensor values(const Tensor& x) const;

  /// The coordinate that lies `share` of the way along an axis.
  [[nodiscard]] double at(double share) const;
  /// float64 [count, dim]: uniform draws. With a `margin`, from a cube that is wider by that share
  /// on each side, moved to the nearest point of this one.
  [[nodiscard]] Tensor sample(std::int64_t count, double margin = 0) const;
  [[nodiscard]] std::string describe(Point x) const;

  /// The columns of a model of it.
  [[nodiscard]] Schema schema() const;

  const int dim;
  const double from, to;

 private:
  const Function& g_;
  std::vector<std::string> names_;
};

/// A Lipschitz constant and an error to promise, held against every pair of samples that it sees.
class Promise {
 public:
  /// Refuses options that lack either figure.
  Promise(const Target& target, const ConstructOptions& options);

  /// Looks for steep places at random, and refuses a contradicted constant.
  void probe();
  /// Notes the slope between two samples.
  void see(Target::Point a, double at_a, Target::Point b, double at_b);
  /// Refuses the constant if a slope that was seen contradicts it.
  void check_slopes();
  /// What float64's rounding of a point and of the function there can amount to. It is refused if
  /// that takes more than `share` of epsilon.
  [[nodiscard]] double rounding(double share) const;
  /// Refuses a measured error above epsilon, which shows a slope that the samples missed.
  void check_error(double error) const;

  const double rho, epsilon;

 private:
  [[nodiscard]] double noise() const;

  const Target& target_;
  double largest_ = 0;   ///< Of the values seen.
  double steepest_ = 0;  ///< Of the slopes seen, less what rounding could explain.
  std::vector<double> a_, b_;
};

/// The model of one network, or of an architope.
Model constructed_model(const Target& target, const ModulePtr& network);

/// Puts the figures on the model's record, with `remarks` that say in words what was built.
void write_record(Construction& built, const ConstructOptions& options, Json figures,
                  const std::vector<std::string>& remarks);

}  // namespace architope
