#include "model/intervals.h"

#include <fmt/format.h>
#include "features/dataset.h"

namespace architope {
namespace {

constexpr std::int64_t kMost = 3999;  ///< Stored quantiles.
constexpr std::int64_t kFewestForTwoEnds = 200;

/// How many rows of equal weight would tell as much.
std::int64_t effective_count(const Tensor& weights) {
  const auto count = std::llround((weights.sum().square() / weights.square().sum()).item<double>());
  return std::max<std::int64_t>(count, std::min<std::int64_t>(weights.size(0), 19));
}

Tensor weights_of(const Tensor& values, const std::vector<float>& weights) {
  return weights.empty() ? at::ones({values.size(0)}, at::kDouble)
                         : to_tensor(weights).to(at::kDouble).clamp_min(1e-30);
}

/// The values of `wanted` ranks, of `count` in all.
Tensor at_ranks(const Tensor& values, const Tensor& weights, std::int64_t count,
                const Tensor& wanted) {
  const auto [sorted, order] = values.sort(/*stable=*/true, 0, false);
  const std::int64_t rows = values.size(0), blocks = std::max<std::int64_t>(rows / kPooledRows, 1);
  const Tensor ranks = weights.take(order).cumsum(0) * (count / weights.sum().item<double>());
  // The means of runs of values, at their mean ranks, after a value of at most 0 at rank 0.
  const Tensor block = at::div(at::arange(rows) * blocks, rows, "floor") + 1;
  const Tensor sizes = at::bincount(block).clamp_min(1),
               centres = at::bincount(block, ranks) / sizes,
               means = at::bincount(block, sorted) / sizes;
  means[0] = means[1].clamp_max(0);
  const Tensor above = at::searchsorted(centres, wanted).clamp(1, blocks), below = above - 1;
  const Tensor share = (wanted - centres.take(below)) / (centres.take(above) - centres.take(below));
  return means.take(below).lerp(means.take(above), share.nan_to_num(1).clamp(0, 2));
}

}  // namespace

Tensor pooled_quantiles(const Tensor& values, const std::vector<float>& weights) {
  const Tensor weight = weights_of(values, weights);
  // With one less than a multiple of 20 or 40, the usual coverages fall on a quantile exactly.
  const std::int64_t count = effective_count(weight), step = count < kFewestForTwoEnds ? 20 : 40;
  const std::int64_t kept = count < 19 ? count : std::min(kMost, (count + 1) / step * step - 1);
  const Tensor wanted =
      (at::arange(1, kept + 1, at::kDouble) * (count + 1) / (kept + 1)).sub(1e-9).ceil();
  std::vector<Tensor> columns;
  for (const Tensor& column : values.unbind(1))
    columns.push_back(at_ranks(column, weight, count, wanted));
  return at::stack(columns, 1);
}

Tensor sorted_scores(const Tensor& scores, const std::vector<float>& weights) {
  const bool apart = effective_count(weights_of(scores, weights)) >= kFewestForTwoEnds;
  return pooled_quantiles(
      apart || scores.size(1) == 1 ? scores : scores.unflatten(1, {2, -1}).amax(1), weights);
}

Tensor spread_at(Module& spread, const Tensor& x, const Tensor& predicted) {
  return spread.forward(at::cat({x, predicted}, 1));
}

Tensor score_factors(const Tensor& scores, std::int64_t targets, double coverage) {
  if (!scores.defined()) return {};
  // The ceil((n + 1) P)-th smallest score, where each of two ends takes half of the misses.
  const std::int64_t ends = scores.size(1) / targets;
  const double level = ends == 1 ? coverage : (1 + coverage) / 2;
  const auto rank = static_cast<std::int64_t>(std::ceil((scores.size(0) + 1) * level - 1e-9));
  if (rank > scores.size(0)) return {};
  return scores[std::max<std::int64_t>(rank, 1) - 1].clamp_min(0).repeat({ends == 1 ? 2 : 1});
}

double usual_interval(const Model& model) {
  return score_factors(model.intervals.pooled, std::ssize(model.schema.targets), 0.9).defined()
             ? 0.9
             : 0;
}

Tensor interval_factors(const Model& model, double coverage) {
  const Intervals& intervals = model.intervals;
  if (!intervals.spread) throw DataError("This model has no intervals. Models made by `fit` do.");
  const std::int64_t targets = std::ssize(model.schema.targets);
  const Tensor pooled = score_factors(intervals.pooled, targets, coverage);
  if (!pooled.defined()) {
    const auto count = static_cast<double>(intervals.pooled.size(0)),
               ends = static_cast<double>(intervals.pooled.size(1)) / static_cast<double>(targets);
    const bool rows_help = count < kMost && coverage <= 1 - 2.0 / (kMost + 1);
    throw DataError(fmt::format("This model supports intervals up to {}. Ask for less{}.",
                                std::floor(1e4 * (1 - ends / (count + 1)) + 1e-6) / 1e4,
                                rows_help ? ", or fit on more rows" : ""));
  }
  std::vector<Tensor> factors;
  for (const Tensor& scores : intervals.scores) {
    const Tensor own = score_factors(scores, targets, coverage);
    factors.push_back(own.defined() ? own : pooled);
  }
  return at::stack(factors);
}

}  // namespace architope
