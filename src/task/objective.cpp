#include "task/objective.h"

#include <numeric>

namespace architope {

Objective::Objective(TaskPtr task, const Dataset& data, const Rows& rows)
    : task_(std::move(task)), sized_(task_), data_(data) {
  if (!task_->traits().residual) return;
  const Tensor y = tamed(take_rows(data.y, rows));
  const Tensor deviations = at::where(y.amax(0) > y.amin(0), y.std(0, false), 1).clamp_min(1e-150);
  if (const TaskPtr sized = task_->for_spread(deviations[0].item<double>())) sized_ = sized;
  if (y.size(1) > 1) factors_ = deviations[0] / deviations;
}

Tensor Objective::unweighted(const Tensor& scores, const Tensor& y) const {
  return factors_.defined() ? sized_->losses((scores - y) * factors_, at::zeros_like(y))
                            : sized_->losses(scores, y);
}

std::function<std::vector<double>(const Tensor&)> Objective::for_many(const Rows& rows,
                                                                      std::int64_t count) const {
  std::vector<double> weights;
  weights.reserve(rows.size());
  for (const int row : rows) weights.push_back(data_.weight(row));
  return [this, count, y = take_rows(data_.y, rows).repeat({count, 1}),
          weight = to_tensor(weights)](const Tensor& scores) {
    const Tensor each = unweighted(scores.flatten(0, 1), y).view({count, weight.size(0)});
    return to_vector<double>(each.mv(weight).nan_to_num(INFINITY));
  };
}

std::vector<double> Objective::losses(const Tensor& scores, const Rows& rows) const {
  auto values = to_vector<double>(unweighted(scores, take_rows(data_.y, rows)));
  for (std::size_t i = 0; i < rows.size(); ++i) values[i] *= data_.weight(rows[i]);
  return values;
}

double Objective::mean(const Tensor& scores, const Rows& rows) const {
  const std::vector<double> values = losses(scores, rows);
  double mass = 0;
  for (const int row : rows) mass += data_.weight(row);
  const double mean = std::reduce(values.begin(), values.end()) / mass;
  return std::isnan(mean) ? INFINITY : mean;
}

Tensor Objective::misses(const Tensor& scores, const Rows& rows) const {
  const ModulePtr link = task_->link();
  const Tensor predicted = link ? forward_rows(*link, scores).slice(1, 0, data_.y.size(1)) : scores;
  return task_->misses(predicted, take_rows(data_.y, rows));
}

}  // namespace architope
