#pragma once

#include "architope/task.h"
#include "features/dataset.h"

namespace architope {

/// A task's loss on one table, in the target's own units: what every choice between models is made
/// on.
class Objective {
 public:
  /// Several targets are put on one scale by their standard deviations over `rows`.
  Objective(TaskPtr task, const Dataset& data, const Rows& rows);

  /// The weighted loss of each of `rows`. `scores` is float64 [rows, width], in their order.
  [[nodiscard]] std::vector<double> losses(const Tensor& scores, const Rows& rows) const;
  /// Their sum over that of the weights; infinite where that is not a number.
  [[nodiscard]] double mean(const Tensor& scores, const Rows& rows) const;
  /// A function from the scores of `count` models, [count, rows, width], to the total loss of each.
  [[nodiscard]] std::function<std::vector<double>(const Tensor&)> for_many(
      const Rows& rows, std::int64_t count) const;

  [[nodiscard]] const Dataset& data() const { return data_; }
  [[nodiscard]] const TaskPtr& task() const { return task_; }
  /// The name of the loss, with any parameter in the target's units.
  [[nodiscard]] std::string name() const { return sized_->name(); }

 private:
  [[nodiscard]] Tensor unweighted(const Tensor& scores, const Tensor& y) const;

  TaskPtr task_, sized_;
  const Dataset& data_;
  Tensor factors_;  ///< Undefined for one target, or if residuals have no meaning.
};

/// float64 [columns]: a figure for each column of `values`. `weights` may be empty. A quantile is
/// the mean of `kPooledRows` values.
Tensor weighted_means(const Tensor& values, const std::vector<float>& weights);
Tensor weighted_quantiles(const Tensor& values, double level, const std::vector<float>& weights);

/// float64 [width]: the best scores to give every row of `y`. Undefined if the task cannot say.
Tensor best_constant(const Task& task, const Tensor& y, const std::vector<float>& weights);

}  // namespace architope
