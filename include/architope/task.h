#pragma once

#include <optional>

#include "architope/metrics.h"

namespace architope {

class Task;
using TaskPtr = std::shared_ptr<const Task>;

/// Some rows' scores beside their targets.
struct Scored {
  Tensor scores, y;            ///< float64 [rows, width] and [rows, targets]
  std::vector<float> weights;  ///< Empty if rows count alike.
};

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
    /// Then learners may rescale the targets, and residuals have a meaning. If there are several
    /// scores for one target, learners get a copy of it for each.
    bool residual = false;
    /// The power of the residual that the loss grows with. Below 2, wild targets weigh little.
    int degree = 1;
    /// The quantile that it estimates, if any. A quantile survives a rising transform of the
    /// target.
    std::optional<double> level;
    /// Whether each score is the logarithm of its target's mean.
    bool logarithmic = false;
  };

  virtual ~Task() = default;

  /// As `make_task` reads it.
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual Traits traits() const { return {}; }
  /// If there are any, a target and its prediction are indices into them.
  [[nodiscard]] virtual std::vector<std::string> classes() const { return {}; }
  /// Null if it takes this target, and otherwise what it takes, such as "above 0".
  [[nodiscard]] virtual const char* refuses(double /*y*/) const { return nullptr; }

  [[nodiscard]] virtual int width(int targets) const { return targets; }
  /// From float64 scores to the outputs: a prediction of each target, followed by the
  /// `further_outputs`. Null if the scores are the predictions.
  [[nodiscard]] virtual ModulePtr link() const { return nullptr; }
  [[nodiscard]] virtual std::vector<std::string> further_outputs() const { return {}; }

  /// The loss of each row, from `scores` [rows, width] and `y` [rows, targets].
  [[nodiscard]] virtual Tensor losses(const Tensor& scores, const Tensor& y) const = 0;
  /// Replaces `scores` by the derivatives of `losses`. The default asks autograd; a loop is faster.
  virtual void slopes(const float* y, int rows, int targets, float* scores) const;
  /// The second derivative along each score, whose `first` derivatives are known. The default
  /// takes differences.
  virtual void curvatures(const float* y, int rows, int targets, const float* scores,
                          const float* first, float* second) const;
  /// This task for targets that spread by `deviation`, or null if it has no size to adjust.
  [[nodiscard]] virtual TaskPtr for_spread(double /*deviation*/) const { return nullptr; }

  /// float64 [width]: what to add to every row's scores, so that they are right on the whole. The
  /// default is undefined unless the task is `residual`.
  [[nodiscard]] virtual Tensor best_shift(const Scored& rows) const;
  /// A last correction of a model's scores, or null. `held` were held out, and `trained` gives the
  /// scores of the rows that the model was trained on. Having seen more rows than the folds'
  /// models,
  /// it should do better on new rows by the share `gained` of the gap between the two.
  [[nodiscard]] virtual ModulePtr calibration(const Scored& /*held*/,
                                              const std::function<Scored()>& /*trained*/,
                                              double /*gained*/) const {
    return nullptr;
  }

  /// Figures of its own, by name: for each row, the value whose mean is that figure.
  [[nodiscard]] virtual std::map<std::string, Tensor> metrics(const Tensor& outputs,
                                                              const Tensor& y) const;
  /// All figures. By default, those of `architope::measure` and the means of `metrics`.
  [[nodiscard]] virtual Metrics measure(const Tensor& outputs, const Tensor& y,
                                        const std::vector<float>& weights) const;
  /// The name of the figure that models are ranked by. Lower is better.
  [[nodiscard]] virtual std::string main_metric() const;
  /// [rows, targets]: what explanations share out among the columns, from the `outputs` of altered
  /// rows. `own` are the outputs of the rows themselves. By default it is the prediction.
  [[nodiscard]] virtual Tensor explained(const Tensor& outputs, const Tensor& own) const;

  /// [rows, 2 targets]: how far each target lies below its prediction, and then how far above. That
  /// is the least `reach` whose `bounds` hold it, and is negative on the side where it is not. With
  /// `classes` there is one column.
  [[nodiscard]] virtual Tensor misses(const Tensor& outputs, const Tensor& y) const;
  /// The lower ends of intervals, and then the upper. With `classes`, 1 for each that is in the
  /// row's set, and 0 for the others.
  [[nodiscard]] virtual Tensor bounds(const Tensor& outputs, const Tensor& reach) const;
};

/// Makes a task from what follows the colon in its name, or from "". Null refuses that text.
using TaskMaker = std::function<TaskPtr(const std::string& parameter)>;

/// Lets `loss` name this task, and models of it be opened. Returns true.
bool register_task(const std::string& name, TaskMaker maker);

/// A task by the name that the option `loss` gives it, other than "auto"; else a UsageError. That
/// of "log" tells `classes` apart.
TaskPtr make_task(const std::string& name, const std::vector<std::string>& classes = {"0", "1"});

}  // namespace architope
