#include "architope/task.h"

#include "base/message.h"
#include "base/text.h"
#include "task/built_in.h"
#include "task/objective.h"

namespace architope {
namespace {

std::map<std::string, TaskMaker>& task_makers() {
  static std::map<std::string, TaskMaker> by_name = [] {
    auto all = regression_tasks();
    all.merge(deviance_tasks());
    return all;
  }();
  return by_name;
}

}  // namespace

void Task::slopes(const float* y, int rows, int targets, float* scores) const {
  const at::AutoGradMode gradients(true);
  const Tensor own = at::from_blob(scores, {rows, width(targets)}, at::kFloat);
  const Tensor leaf = own.clone().requires_grad_();
  losses(leaf, at::from_blob(const_cast<float*>(y), {rows, targets}, at::kFloat)).sum().backward();
  own.copy_(leaf.grad());
}

void Task::curvatures(const float* y, int rows, int targets, const float* scores,
                      const float* first, float* second) const {
  constexpr float kStep = 0.05F;
  const int count = width(targets);
  for (int k = 0; k < count; ++k) {
    std::vector<float> moved(scores, scores + rows * count);
    for (int i = k; i < moved.size(); i += count) moved[i] += kStep;
    slopes(y, rows, targets, moved.data());
    for (int i = k; i < moved.size(); i += count) second[i] = (moved[i] - first[i]) / kStep;
  }
}

Tensor Task::best_shift(const Scored& rows) const {
  const Traits own = traits();
  if (!own.residual) return {};
  const Tensor residuals = rows.y - rows.scores;
  return own.degree == 2 ? weighted_means(residuals, rows.weights)
                         : weighted_quantiles(residuals, own.level.value_or(0.5), rows.weights);
}

std::map<std::string, Tensor> Task::metrics(const Tensor& /*outputs*/, const Tensor& /*y*/) const {
  return {};
}

Metrics Task::measure(const Tensor& outputs, const Tensor& y,
                      const std::vector<float>& weights) const {
  Metrics all = architope::measure(outputs.slice(1, 0, y.size(1)), y, weights);
  for (const auto& [name, values] : metrics(outputs, y))
    all.own[name] = weighted_means(values.to(at::kDouble).unsqueeze(1), weights).item<double>();
  return all;
}

std::string Task::main_metric() const { return traits().degree == 2 ? "rmse" : "mae"; }

Tensor Task::explained(const Tensor& outputs, const Tensor& /*own*/) const {
  return outputs.slice(1, 0, outputs.size(1) - std::ssize(further_outputs()));
}

Tensor Task::misses(const Tensor& outputs, const Tensor& y) const {
  const Tensor predicted = outputs.slice(1, 0, y.size(1));
  return at::cat({predicted - y, y - predicted}, 1);
}

Tensor Task::bounds(const Tensor& outputs, const Tensor& reach) const {
  const std::int64_t targets = reach.size(1) / 2;
  const Tensor predicted = outputs.slice(1, 0, targets);
  return at::cat(
      {predicted - reach.slice(1, 0, targets), predicted + reach.slice(1, targets, 2 * targets)},
      1);
}

bool register_task(const std::string& name, TaskMaker maker) {
  task_makers()[name] = std::move(maker);
  return true;
}

TaskPtr make_task(const std::string& name, const std::vector<std::string>& classes) {
  if (name == kLogLoss) return class_task(classes);
  const auto colon = name.find(':');
  const auto maker = task_makers().find(name.substr(0, colon));
  if (maker != task_makers().end() && !name.ends_with(':')) {
    if (TaskPtr task = maker->second(colon == name.npos ? "" : name.substr(colon + 1))) return task;
  }
  throw UsageError(
      message("--loss must be auto, mae, mse, huber, huber:DELTA, log, poisson, gamma, tweedie, "
              "tweedie:P with 1 < P < 2, quantile:Q,... with up to {} different Q between 0 and 1, "
              "or a task that the program has registered, not {}.",
              kMostLevels, quote(name)));
}

}  // namespace architope
