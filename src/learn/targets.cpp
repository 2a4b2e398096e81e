#include "learn/targets.h"

#include "features/transforms.h"
#include "task/objective.h"

namespace architope {
namespace {

/// How far a score may lie from the centre. Odds or means that differ by more are absurd.
constexpr double kFarthestScore = 20;

/// A task whose scores are counted from `centre`, so that a learner starts at a fair guess.
class Centred final : public Task {
 public:
  Centred(TaskPtr task, const Tensor& centre)
      : task_(std::move(task)), centre_(to_vector<float>(centre)) {}

  [[nodiscard]] std::string name() const override { return task_->name(); }
  [[nodiscard]] int width(int targets) const override { return task_->width(targets); }
  [[nodiscard]] Tensor losses(const Tensor& scores, const Tensor& y) const override {
    return task_->losses(scores + to_tensor(centre_).to(scores.options()), y);
  }
  void slopes(const float* y, int rows, int targets, float* scores) const override {
    move(rows, scores);
    task_->slopes(y, rows, targets, scores);
  }
  void curvatures(const float* y, int rows, int targets, const float* scores, const float* first,
                  float* second) const override {
    std::vector<float> moved(scores, scores + rows * centre_.size());
    move(rows, moved.data());
    task_->curvatures(y, rows, targets, moved.data(), first, second);
  }

 private:
  void move(int rows, float* scores) const {
    for (int r = 0; r < rows; ++r) {
      for (const float centre : centre_) *scores++ += centre;
    }
  }
  TaskPtr task_;
  std::vector<float> centre_;
};

/// Adds the best constant scores, rounded as `coarsened` figures are.
ModulePtr fit_score_unscaler(const Lesson& lesson, int width) {
  const Task& task = *lesson.candidate.loss;
  const Tensor y = take_rows(lesson.data.y, lesson.rows);
  Tensor centre = best_constant(task, y, weights_at(lesson.data, lesson.rows));
  if (!centre.defined()) return unit_unscaler(1, width);
  centre = (centre * 16).round() / 16;
  Tensor high = centre + kFarthestScore;
  for (int k = 0; k < width && task.traits().logarithmic; ++k) {
    const double top = Distribution(to_vector<double>(y.select(1, k))).pooled(1);
    high[k] = std::max(std::log((1 + kStraightReach) * top), centre[k].item<double>());
  }
  const Tensor zeros = at::zeros_like(centre);
  return target_unscaler({1, zeros, centre, zeros + 1, centre - kFarthestScore, high});
}

}  // namespace

Tensor TargetScale::scaled(const Dataset& data, const Rows& rows) const {
  return scale_targets(*scaler, take_rows(data.y, rows)).contiguous();
}

TargetScale fit_target_scale(const Lesson& lesson, const Recipe& recipe, ModulePtr unscaler) {
  const TaskPtr& task = lesson.candidate.loss;
  const Task::Traits traits = task->traits();
  const int targets = static_cast<int>(lesson.data.y.size(1)), width = task->width(targets);
  if (traits.residual) {
    if (!unscaler)
      unscaler = fit_target_unscaler(recipe, lesson.data, lesson.rows, traits.degree < 2);
    return {unscaler, unscaler, task, targets, width};
  }
  if (!unscaler) unscaler = fit_score_unscaler(lesson, width);
  const Tensor centre = unscaler->state().buffers.at("centre");
  // Moving a logarithm is scaling the target, which also brings it within reach of float32.
  if (traits.logarithmic) return {unscaler, unit_unscaler(centre.exp()), task, targets, width};
  return {unscaler, unit_unscaler(1, targets), std::make_shared<Centred>(task, centre), targets,
          width};
}

std::vector<float> weights_at(const Dataset& data, const Rows& rows) {
  std::vector<float> weights;
  for (std::size_t i = 0; i < rows.size() && !data.weights.empty(); ++i) {
    weights.push_back(data.weights[rows[i]]);
  }
  return weights;
}

}  // namespace architope
