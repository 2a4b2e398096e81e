#include "model/intervals.h"

#include <fmt/format.h>

namespace architope {
namespace {

/// The ceil((n + 1) P)-th smallest score; undefined if there are too few to promise P.
Tensor conformal_quantile(const Tensor& scores, double coverage) {
  if (!scores.defined()) return {};
  const auto rank = static_cast<std::int64_t>(std::ceil((scores.size(0) + 1) * coverage - 1e-9));
  return rank <= scores.size(0) ? scores[std::max<std::int64_t>(rank, 1) - 1] : Tensor();
}

}  // namespace

Tensor sorted_scores(const Tensor& scores) {
  constexpr std::int64_t kMost = 1999;
  Tensor sorted = std::get<0>(scores.sort(0));
  const std::int64_t count = sorted.size(0);
  if (count <= kMost) return sorted;
  return sorted.index_select(
      0, at::div(at::arange(1, kMost + 1) * (count + 1), kMost + 1, "floor").clamp_max(count - 1));
}

double usual_interval(const Model& model) {
  return conformal_quantile(model.intervals.pooled, 0.9).defined() ? 0.9 : 0;
}

Tensor interval_factors(const Intervals& intervals, double coverage) {
  if (!intervals.spread) throw DataError("This model has no intervals. Models made by `fit` do.");
  const Tensor pooled = conformal_quantile(intervals.pooled, coverage);
  if (!pooled.defined()) {
    const auto count = static_cast<double>(intervals.pooled.size(0));
    throw DataError(
        fmt::format("This model's {} held-out errors support intervals up to {}. Ask for "
                    "less, or fit on more rows.",
                    count, std::floor(1e4 * count / (count + 1)) / 1e4));
  }
  std::vector<Tensor> factors;
  for (const Tensor& scores : intervals.scores) {
    const Tensor own = conformal_quantile(scores, coverage);
    factors.push_back(own.defined() ? own : pooled);
  }
  return at::stack(factors);
}

}  // namespace architope
