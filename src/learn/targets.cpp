#include "learn/targets.h"

#include "features/transforms.h"

namespace architope {

Tensor TargetScale::scaled(const Dataset& data, const Rows& rows) const {
  return scale_targets(*scaler, take_rows(data.y, rows)).contiguous();
}

TargetScale fit_target_scale(const Lesson& lesson, const Recipe& recipe, ModulePtr unscaler) {
  const Task& task = *lesson.candidate.loss;
  const Task::Traits traits = task.traits();
  const int targets = static_cast<int>(lesson.data.y.size(1)), width = task.width(targets);
  if (!traits.residual) return {unit_unscaler(1, width), unit_unscaler(1, targets), targets, width};
  if (!unscaler)
    unscaler = fit_target_unscaler(recipe, lesson.data, lesson.rows, traits.degree < 2);
  return {unscaler, unscaler, targets, width};
}

std::vector<float> weights_at(const Dataset& data, const Rows& rows) {
  std::vector<float> weights;
  for (std::size_t i = 0; i < rows.size() && !data.weights.empty(); ++i) {
    weights.push_back(data.weights[rows[i]]);
  }
  return weights;
}

}  // namespace architope
