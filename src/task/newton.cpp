#include "task/newton.h"

namespace architope {
namespace {

/// The parabola through each residual that has its lowest point at the target, as in reweighted
/// least squares. Small residuals count as typical ones, or an absolute loss would bend without
/// bound.
void curve_by_residuals(const Task& task, std::span<const float> scores, std::span<const float> y,
                        int rows, int targets, std::span<const float> weights,
                        std::vector<float>& curvatures) {
  double total = 0, count = 0;
  for (std::size_t i = 0; i < y.size(); ++i) {
    const float weight = weights.empty() ? 1 : weights[i / targets];
    total += weight * std::min(std::abs(scores[i] - y[i]), 3.0F);
    count += weight;
  }
  const float typical = std::max(static_cast<float>(total / count), 1e-5F);
  const auto residual = [&](std::size_t i) {
    return std::copysign(std::max(std::abs(scores[i] - y[i]), typical), scores[i] - y[i]);
  };
  const std::vector<float> zeros(y.size());
  for (std::size_t i = 0; i < y.size(); ++i) curvatures[i] = residual(i);
  task.slopes(zeros.data(), rows, targets, curvatures.data());
  for (std::size_t i = 0; i < y.size(); ++i) curvatures[i] /= residual(i);
}

void curve_by_task(const Task& task, std::span<const float> scores, std::span<const float> y,
                   int rows, int targets, Parabolas& parabolas) {
  auto& [slopes, curvatures] = parabolas;
  task.curvatures(y.data(), rows, targets, scores.data(), slopes.data(), curvatures.data());
  // No row asks for a step of more than 10.
  for (std::size_t i = 0; i < slopes.size(); ++i)
    curvatures[i] = std::max({curvatures[i], std::abs(slopes[i]) / 10, 1e-6F});
}

}  // namespace

void fit_parabolas(const Task& task, std::span<const float> scores, std::span<const float> y,
                   int targets, std::span<const float> weights, Parabolas& parabolas) {
  const int rows = static_cast<int>(y.size() / targets), width = task.width(targets);
  auto& [slopes, curvatures] = parabolas;
  slopes.assign(scores.begin(), scores.end());
  curvatures.resize(scores.size());
  task.slopes(y.data(), rows, targets, slopes.data());
  task.traits().residual ? curve_by_residuals(task, scores, y, rows, targets, weights, curvatures)
                         : curve_by_task(task, scores, y, rows, targets, parabolas);
  for (std::size_t i = 0; i < slopes.size() && !weights.empty(); ++i) {
    slopes[i] *= weights[i / width];
    curvatures[i] *= weights[i / width];
  }
  double total = 0;
  for (const float curvature : curvatures) total += curvature;
  const auto factor = static_cast<float>(curvatures.size() / total);
  for (float& slope : slopes) slope *= factor;
  for (float& curvature : curvatures) curvature *= factor;
}

}  // namespace architope
