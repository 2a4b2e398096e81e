#include "fit/calibration.h"

#include "ensemble/spread.h"
#include "model/intervals.h"

namespace architope {
namespace {

double high_score(const Tensor& scores) {
  return Distribution(to_vector<double>(scores)).quantile(0.9);
}

/// How far the misses of the latest period passed the usual `scores`; at least 1.
double widening_for(const std::optional<Forecast>& forecast, const Objective& objective,
                    Module& spread, const Tensor& scores) {
  if (!forecast) return 1;
  const Tensor misses = objective.misses(forecast->predicted, forecast->latest);
  const double high =
      high_score(misses / forward_rows(spread, objective.data().x, forecast->latest));
  return std::max(1.0, high / std::max(high_score(scores), 1e-9));
}

}  // namespace

void calibrate(Fitted& fitted, const Problem& problem, std::span<const std::uint64_t> keys) {
  const Validation& validation = fitted.ensemble.validation;
  const Rows held = validation.held();
  const Tensor misses = fitted.model.task->misses(
      linked(fitted.model, fitted.whole.all_held()).values, take_rows(problem.data.y, held));
  const Spread spread = fit_spread(misses, validation, keys);
  Intervals& intervals = fitted.model.intervals;
  intervals.pooled = sorted_scores(spread.scores);
  std::vector<Rows> by_part(fitted.routing.partition->size() + 1);
  for (int position = 0; const int row : held) {
    const int part = fitted.routing.route[row];
    (part < 0 ? by_part.back() : by_part[part]).push_back(position++);
  }
  for (const Rows& own : by_part) {
    const bool enough = std::ssize(own) >= kFewestOwnScores && own.size() < spread.scores.size(0);
    intervals.scores.push_back(enough ? sorted_scores(take_rows(spread.scores, own)) : Tensor());
  }
  PartModel& f0 = fitted.model.parts.back();
  f0.spread = spread.model;
  f0.widening = widening_for(fitted.forecast, *validation.objective, *f0.spread, intervals.pooled);
}

void recalibrate(Model& model, const Objective& objective, int part, const Tensor& misses,
                 const Rows& rows, const std::optional<Forecast>& forecast) {
  PartModel& own = model.parts[part];
  own.spread = model.parts.back().spread;
  Tensor& scores = model.intervals.scores[part];
  scores = sorted_scores(misses / forward_rows(*own.spread, objective.data().x, rows));
  own.widening = widening_for(forecast, objective, *own.spread, scores);
}

void widen(Intervals& intervals, const Problem& problem, int part, const Tensor& misses,
           const Rows& rows) {
  Tensor& scores = intervals.scores[part];
  const Tensor fresh =
      sorted_scores(misses / forward_rows(*intervals.spread, problem.data.x, rows));
  if (high_score(fresh) > high_score(scores.defined() ? scores : intervals.pooled)) scores = fresh;
}

}  // namespace architope
