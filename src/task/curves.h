#pragma once

#include <span>
#include <vector>

// How well probabilities of classes come true.
namespace architope {

struct TrueClasses {
  std::span<const double> indices;
  std::span<const float> weights;  ///< Empty if rows count alike.

  [[nodiscard]] double weight(std::size_t row) const { return weights.empty() ? 1 : weights[row]; }
};

struct Curve {
  std::vector<double> x, y;
};

/// As the bar on the `probabilities` of class `index` falls: the share of the other rows that pass
/// it, and the share of that class's own. Empty unless there are rows of both.
Curve roc_curve(std::span<const double> probabilities, const TrueClasses& truth, int index);

/// The area under that curve, as a mean over the classes that have one; NaN if none has.
/// `probabilities` are by class.
double mean_auc(const std::vector<std::vector<double>>& probabilities, const TrueClasses& truth);

/// For each tenth of the scale that holds enough rows: their mean probability of class `index`, and
/// the share of them that have it.
Curve calibration_curve(std::span<const double> probabilities, const TrueClasses& truth, int index);

/// The weight of the rows of each actual class, by predicted class.
std::vector<std::vector<double>> confusion_of(std::span<const double> predicted,
                                              const TrueClasses& truth, int classes);

}  // namespace architope
