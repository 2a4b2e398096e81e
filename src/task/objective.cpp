#include "task/objective.h"

#include <numeric>

namespace architope {
namespace {

Tensor shares_of(const Tensor& values, const std::vector<float>& weights) {
  const Tensor weight = weights.empty() ? at::ones({values.size(0)}, at::kDouble)
                                        : to_tensor(weights).to(at::kDouble);
  return weight / weight.sum();
}

}  // namespace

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

Tensor weighted_means(const Tensor& values, const std::vector<float>& weights) {
  return values.t().mv(shares_of(values, weights));
}

Tensor weighted_quantiles(const Tensor& values, double level, const std::vector<float>& weights) {
  const std::int64_t rows = values.size(0), run = std::min<std::int64_t>(kPooledRows, rows);
  const Tensor shares = shares_of(values, weights);
  std::vector<Tensor> quantiles;
  for (const Tensor& column : values.unbind(1)) {
    const auto [sorted, order] = column.sort(/*stable=*/true, 0, false);
    const auto below = shares.take(order).cumsum(0).lt(level).sum().item<std::int64_t>();
    quantiles.push_back(sorted.narrow(0, std::clamp(below - 1, 0L, rows - run), run).mean());
  }
  return at::stack(quantiles);
}

Tensor best_constant(const Task& task, const Tensor& y, const std::vector<float>& weights) {
  const int width = task.width(static_cast<int>(y.size(1)));
  return task.best_shift({at::zeros({y.size(0), width}, at::kDouble), y, weights});
}

}  // namespace architope
