#pragma once

#include <optional>

#include "architope/module.h"

namespace architope {

class Task;
using TaskPtr = std::shared_ptr<const Task>;

/// What is predicted, and how that is judged.
///
/// Learners give `width` scores a row. They are trained, blended and compared as scores, and only
/// the finished model passes them through the `link`. A new task needs a `name` and `losses`; the
/// rest has defaults that suit one estimate of each target.
class Task {
 public:
  /// What the search may assume of the loss.
  struct Traits {
    /// Whether each score estimates its target, and the loss depends on their difference alone.
    /// Then learners may rescale the targets, and residuals have a meaning.
    bool residual = false;
    /// The power of the residual that the loss grows with. Below 2, wild targets weigh little.
    int degree = 1;
    /// The quantile that it estimates, if any. A quantile survives a rising transform of the
    /// target.
    std::optional<double> level;
  };

  virtual ~Task() = default;

  /// As `make_task` reads it.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual Traits traits() const { return {}; }

  [[nodiscard]] virtual int width(int targets) const { return targets; }
  /// From float64 scores to a prediction of each target, followed by the `further_outputs`. Null if
  /// the scores are the predictions.
  [[nodiscard]] virtual ModulePtr link() const { return nullptr; }
  [[nodiscard]] virtual std::vector<std::string> further_outputs() const { return {}; }

  /// The loss of each row, from `scores` [rows, width] and `y` [rows, targets].
  [[nodiscard]] virtual Tensor losses(const Tensor& scores, const Tensor& y) const = 0;
  /// Replaces `scores` by the derivatives of `losses`. The default asks autograd; a loop is faster.
  virtual void slopes(const float* y, int rows, int targets, float* scores) const;
  /// This task for targets that spread by `deviation`, or null if it has no size to adjust.
  [[nodiscard]] virtual TaskPtr for_spread(double /*deviation*/) const { return nullptr; }

  /// Figures of its own, by name: for each row, the value whose mean is that figure. `outputs` are
  /// as from the link.
  [[nodiscard]] virtual std::map<std::string, Tensor> metrics(const Tensor& outputs,
                                                              const Tensor& y) const;

  /// [rows, 2 targets]: how far each target lies below its prediction, and then how far above. That
  /// is the least `reach` whose `bounds` hold it, and is negative on the side where it is not.
  [[nodiscard]] virtual Tensor misses(const Tensor& predicted, const Tensor& y) const;
  /// The lower and upper ends of intervals.
  [[nodiscard]] virtual std::pair<Tensor, Tensor> bounds(const Tensor& predicted,
                                                         const Tensor& reach) const;
};

/// Makes a task from what follows the colon in its name, or from "". Null refuses that text.
using TaskMaker = std::function<TaskPtr(const std::string& parameter)>;

/// Lets `loss` name this task, and models of it be opened. Returns true.
bool register_task(const std::string& name, TaskMaker maker);

/// "mae", "mse", "huber", "huber:DELTA", "quantile:Q" or a registered name; else a UsageError.
TaskPtr make_task(const std::string& name);

}  // namespace architope
