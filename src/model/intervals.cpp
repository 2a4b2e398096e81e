#include "model/intervals.h"

#include <fmt/format.h>
#include "features/dataset.h"

namespace architope {
namespace {

constexpr std::int64_t kMost = 1999;  ///< Stored quantiles.

/// The ceil((n + 1) P)-th smallest score; undefined if there are too few to promise P.
Tensor conformal_quantile(const Tensor& scores, double coverage) {
  if (!scores.defined()) return {};
  const auto rank = static_cast<std::int64_t>(std::ceil((scores.size(0) + 1) * coverage - 1e-9));
  return rank <= scores.size(0) ? scores[std::max<std::int64_t>(rank, 1) - 1] : Tensor();
}

}  // namespace

Tensor sorted_scores(const Tensor& scores) {
  // With one less than a multiple of 20, the usual coverages fall on a quantile exactly.
  const std::int64_t count = scores.size(0),
                     blocks = std::max<std::int64_t>(count / kPooledRows, 1);
  const std::int64_t kept = count < 19 ? count : std::min(kMost, (count + 1) / 20 * 20 - 1);
  const Tensor sorted = std::get<0>(scores.sort(0)), ranks = at::arange(1, count + 1, at::kDouble);
  // The means of runs of scores, at their mean ranks, after a score of 0 at rank 0.
  const Tensor block = at::div(at::arange(count) * blocks, count, "floor") + 1;
  const Tensor sizes = at::bincount(block).clamp_min(1),
               centres = at::bincount(block, ranks) / sizes;
  const Tensor means =
      at::zeros({blocks + 1, scores.size(1)}, at::kDouble).index_add_(0, block, sorted) /
      sizes.unsqueeze(1);
  const Tensor wanted =
      (at::arange(1, kept + 1, at::kDouble) * (count + 1) / (kept + 1)).sub(1e-9).ceil();
  const Tensor above = at::searchsorted(centres, wanted).clamp(1, blocks), below = above - 1;
  const Tensor share = (wanted - centres.take(below)) / (centres.take(above) - centres.take(below));
  return means.index_select(0, below).lerp(means.index_select(0, above), share.unsqueeze(1));
}

double usual_interval(const Model& model) {
  return conformal_quantile(model.intervals.pooled, 0.9).defined() ? 0.9 : 0;
}

Tensor interval_factors(const Intervals& intervals, double coverage) {
  if (!intervals.spread) throw DataError("This model has no intervals. Models made by `fit` do.");
  const Tensor pooled = conformal_quantile(intervals.pooled, coverage);
  if (!pooled.defined()) {
    const auto count = static_cast<double>(intervals.pooled.size(0));
    throw DataError(fmt::format("This model supports intervals up to {}. Ask for less{}.",
                                std::floor(1e4 * count / (count + 1)) / 1e4,
                                count < kMost ? ", or fit on more rows" : ""));
  }
  std::vector<Tensor> factors;
  for (const Tensor& scores : intervals.scores) {
    const Tensor own = conformal_quantile(scores, coverage);
    factors.push_back(own.defined() ? own : pooled);
  }
  return at::stack(factors);
}

}  // namespace architope
