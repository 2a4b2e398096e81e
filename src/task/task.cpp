#include "architope/task.h"

#include "base/message.h"
#include "base/text.h"
#include "task/regression.h"

namespace architope {
namespace {

std::map<std::string, TaskMaker>& task_makers() {
  static std::map<std::string, TaskMaker> by_name = regression_tasks();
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

std::map<std::string, Tensor> Task::metrics(const Tensor& /*outputs*/, const Tensor& /*y*/) const {
  return {};
}

Tensor Task::misses(const Tensor& predicted, const Tensor& y) const {
  return at::cat({predicted - y, y - predicted}, 1);
}

std::pair<Tensor, Tensor> Task::bounds(const Tensor& predicted, const Tensor& reach) const {
  const std::int64_t targets = predicted.size(1);
  return {predicted - reach.slice(1, 0, targets), predicted + reach.slice(1, targets, 2 * targets)};
}

bool register_task(const std::string& name, TaskMaker maker) {
  task_makers()[name] = std::move(maker);
  return true;
}

TaskPtr make_task(const std::string& name) {
  const auto colon = name.find(':');
  const auto maker = task_makers().find(name.substr(0, colon));
  if (maker != task_makers().end() && !name.ends_with(':')) {
    if (TaskPtr task = maker->second(colon == name.npos ? "" : name.substr(colon + 1))) return task;
  }
  throw UsageError(
      message("--loss must be mae, mse, huber, huber:DELTA, quantile:Q with 0 < Q < 1, or a task "
              "that the program has registered, not {}.",
              quote(name)));
}

}  // namespace architope
