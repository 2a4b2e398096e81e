#include "task/curves.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/rows.h"

namespace architope {

Curve roc_curve(std::span<const double> probabilities, const TrueClasses& truth, int index) {
  Rows order = all_rows(std::ssize(probabilities));
  std::ranges::sort(order, std::greater(), [&](int row) { return probabilities[row]; });
  Curve curve{{0}, {0}};
  double others = 0, own = 0;
  for (std::size_t i = 0; i < order.size(); ++i) {
    (truth.indices[order[i]] == index ? own : others) += truth.weight(order[i]);
    if (i + 1 < order.size() && probabilities[order[i + 1]] == probabilities[order[i]]) continue;
    curve.x.push_back(others);
    curve.y.push_back(own);
  }
  if (own == 0 || others == 0) return {};
  for (double& x : curve.x) x /= others;
  for (double& y : curve.y) y /= own;
  return curve;
}

double mean_auc(const std::vector<std::vector<double>>& probabilities, const TrueClasses& truth) {
  double area = 0, curves = 0;
  // Two classes have the same area.
  for (int k = probabilities.size() == 2 ? 1 : 0; k < probabilities.size(); ++k) {
    const auto [x, y] = roc_curve(probabilities[k], truth, k);
    for (std::size_t i = 1; i < x.size(); ++i) area += (x[i] - x[i - 1]) * (y[i] + y[i - 1]) / 2;
    curves += x.empty() ? 0 : 1;
  }
  return curves > 0 ? area / curves : NAN;
}

Curve calibration_curve(std::span<const double> probabilities, const TrueClasses& truth,
                        int index) {
  constexpr int kFewestRows = 10;
  struct Sums {
    double rows = 0, weight = 0, expected = 0, found = 0;
  };
  std::array<Sums, 10> tenths;
  for (std::size_t row = 0; row < probabilities.size(); ++row) {
    Sums& sums = tenths.at(std::min(static_cast<int>(10 * probabilities[row]), 9));
    ++sums.rows;
    sums.weight += truth.weight(row);
    sums.expected += truth.weight(row) * probabilities[row];
    if (truth.indices[row] == index) sums.found += truth.weight(row);
  }
  Curve curve;
  for (const Sums& sums : tenths) {
    if (sums.rows < kFewestRows) continue;
    curve.x.push_back(sums.expected / sums.weight);
    curve.y.push_back(sums.found / sums.weight);
  }
  return curve;
}

std::vector<std::vector<double>> confusion_of(std::span<const double> predicted,
                                              const TrueClasses& truth, int classes) {
  std::vector<std::vector<double>> table(classes, std::vector<double>(classes));
  for (std::size_t row = 0; row < predicted.size(); ++row) {
    table.at(static_cast<std::size_t>(truth.indices[row]))
        .at(static_cast<std::size_t>(predicted[row])) += truth.weight(row);
  }
  return table;
}

}  // namespace architope
