#include "fit/calibration.h"

#include "learn/targets.h"
#include "model/intervals.h"
#include "partition/boxes.h"
#include "partition/gate.h"

namespace architope {
namespace {

/// Past a column's range, a prediction may be off by several times its whole swing for each
/// further range, if the law steepens. A swing is about three times the column's influence.
constexpr double kInfluencesPerRange = 15;
constexpr std::size_t kMostFringes = 32;

/// A model that cannot tell a known group from a new one takes every row for new.
bool takes_all_for_new(const Fitted& fitted) {
  return fitted.strangers && !fitted.strangers->groups.label;
}

/// The mean factor of 90% intervals, or of the widest that the scores allow.
double usual_factor(const Tensor& scores, std::int64_t targets) {
  const Tensor factors = score_factors(scores, targets, 0.9);
  return std::max((factors.defined() ? factors : scores[-1]).mean().item<double>(), 1e-9);
}

Tensor spreads_of(Module& spread, const Problem& problem, const HeldOut& held) {
  const at::NoGradGuard no_gradients;
  return spread_at(spread, take_rows(problem.data.x, held.rows), held.predicted);
}

Tensor sorted_scores_of(Module& spread, const Problem& problem, const HeldOut& held) {
  return sorted_scores(held.misses / spreads_of(spread, problem, held), problem.weights(held.rows));
}

/// By how much intervals from `spread` and its `scores` must widen to cover `held`; at least 1.
double widening_for(const HeldOut& held, Module& spread, const Tensor& scores,
                    const Problem& problem) {
  const std::int64_t targets = held.predicted.size(1);
  const Tensor factors = score_factors(scores, targets, 0.9);
  Tensor own = held.misses / spreads_of(spread, problem, held);
  own = own.expand({-1, 2 * targets});  // A set of classes has one end.
  own = factors.defined() ? own / factors.clamp_min(1e-9) : own / usual_factor(scores, targets);
  return std::max(1.0, usual_factor(pooled_quantiles(own.unflatten(1, {2, -1}).amax(1),
                                                     problem.weights(held.rows)),
                                    targets));
}

/// Beyond its dates a part's intervals widen to cover the latest period. What that adds goes on
/// growing with the distance, from the middle of a period as long.
void widen_beyond(PartModel& part, const Model& model, const Problem& problem,
                  const Forecast& forecast, const Tensor& scores) {
  const HeldOut latest = held_out(model, problem.data, forecast.latest, forecast.predicted);
  part.widening = widening_for(latest, *part.spread, scores, problem);
  const Distribution dates(column_at(problem.data.x, forecast.column, forecast.latest));
  const double period = dates.quantile(1) - dates.quantile(0);
  if (period == 0) return;
  const auto known = std::ranges::find(part.dates, forecast.column, &PartModel::Dates::column);
  part.drift = fringe_spread({{forecast.column, known->low - period / 2, known->high + period / 2,
                               (part.widening - 1) / period}},
                             spreads_of(*part.spread, problem, latest).mean(0));
}

/// What is added where a number lies outside its training range.
ModulePtr beyond_ranges(const Problem& problem, const std::vector<Influence>& influences,
                        const Tensor& scores, std::int64_t ends) {
  const Tensor deviations = tamed(take_rows(problem.data.y, problem.train)).std(0, false);
  // Influences are changes in the scores.
  const Tensor unit = problem.task->traits().residual ? deviations : scores.std(0, false);
  std::vector<Fringe> fringes;
  for (const auto& [j, size] : influences) {
    const Input& input = problem.data.inputs[j];
    if (input.kind != ColumnKind::number || input.period > 0 || j == problem.time_column() ||
        input.high == input.low || fringes.size() == kMostFringes)
      continue;
    const double share = size / std::max(unit[0].item<double>(), 1e-300);
    fringes.push_back(
        {j, input.low, input.high, kInfluencesPerRange * share / (input.high - input.low)});
  }
  std::vector<double> sizes;
  for (const double own : to_vector<double>(deviations.repeat({ends})))
    sizes.push_back(coarsened(0, own).second);
  return fringe_spread(fringes, to_tensor(sizes));
}

}  // namespace

HeldOut held_out(const Model& model, const Dataset& data, const Rows& rows, const Tensor& scores) {
  const Tensor outputs = linked(model, scores, data.x, rows);
  return {rows, outputs.slice(1, 0, data.y.size(1)),
          model.task->misses(outputs, take_rows(data.y, rows))};
}

void calibrate_scores(Fitted& fitted, const Problem& problem) {
  const Validation& validation = fitted.ensemble.validation;
  const Dataset& data = problem.learned;
  Model& model = fitted.model;
  const auto scored = [&](const Tensor& scores, const Rows& rows) {
    return Scored{scores, take_rows(data.y, rows), weights_at(data, rows)};
  };
  const Scored held = takes_all_for_new(fitted)
                          ? scored(fitted.strangers->scores, fitted.strangers->rows)
                          : scored(fitted.whole.all_held(), validation.held());
  const auto trained = [&] {
    return scored(forward_rows(*hedging(model.network, model.task), data.x, problem.train,
                               validation.runner->threads()),
                  problem.train);
  };
  // More rows of the same groups or dates do not help with new ones.
  const bool alike = problem.is_held_out_at_random() && !takes_all_for_new(fitted);
  const double unseen = 1 - static_cast<double>(validation.folds[0]->train.size()) /
                                static_cast<double>(problem.train.size());
  const ModulePtr last = model.task->calibration(held, trained, alike ? unseen : 0);
  if (last) model.link = model.link ? chain({last, model.link}) : last;
}

void calibrate(Fitted& fitted, const Problem& problem, std::span<const std::uint64_t> keys,
               const std::vector<Influence>& influences, const EffortPlan& effort) {
  const Validation& validation = fitted.ensemble.validation;
  Model& model = fitted.model;
  HeldOut held = held_out(model, problem.data, validation.held(), fitted.whole.all_held()), unknown;
  const std::optional<Strangers>& strangers = fitted.strangers;
  if (strangers) unknown = held_out(model, problem.data, strangers->rows, strangers->scores);
  if (takes_all_for_new(fitted)) {
    held = unknown;
    keys = strangers->groups.keys;
  }
  const Spread spread =
      fit_spread(held, validation, keys, distance_from_border(*fitted.routing.partition), effort);
  Intervals& intervals = model.intervals;
  intervals.pooled = sorted_scores(spread.scores, problem.weights(held.rows));
  std::vector<Rows> by_part(fitted.routing.partition->size() + 1), positions = by_part;
  for (int position = 0; const int row : held.rows) {
    const int route = fitted.routing.route[row];
    const std::size_t part = route < 0 ? by_part.size() - 1 : route;
    by_part[part].push_back(row);
    positions[part].push_back(position++);
  }
  for (std::size_t i = 0; i < by_part.size(); ++i) {
    const bool enough =
        std::ssize(by_part[i]) >= kFewestOwnScores && by_part[i].size() < held.rows.size();
    intervals.scores.push_back(
        enough ? sorted_scores(take_rows(spread.scores, positions[i]), problem.weights(by_part[i]))
               : Tensor());
  }
  PartModel& f0 = model.parts.back();
  f0.spread = spread.model;
  if (fitted.forecast && fitted.forecast->model)
    widen_beyond(f0, model, problem, *fitted.forecast, intervals.pooled);
  if (strangers && strangers->groups.label) {
    const double factor = widening_for(unknown, *f0.spread, intervals.pooled, problem);
    f0.spread = std::make_shared<ArchitopeModule>(
        box_partition({{"known", {{*strangers->groups.label, 0}}}}, problem.data.inputs),
        blend({f0.spread}, {{factor}}), std::vector{f0.spread});
  }
  if (const ModulePtr fringe = beyond_ranges(problem, influences, fitted.whole.held[0],
                                             held.misses.size(1) / held.predicted.size(1)))
    f0.spread = blend({f0.spread, fringe}, {{1, 1}});
}

void recalibrate(Model& model, const Problem& problem, int part, const HeldOut& held,
                 const std::optional<Forecast>& forecast) {
  PartModel& own = model.parts[part];
  own.spread = model.parts.back().spread;
  const Tensor& scores = model.intervals.scores[part] =
      sorted_scores_of(*own.spread, problem, held);
  if (forecast && forecast->model) widen_beyond(own, model, problem, *forecast, scores);
}

void widen(Model& model, const Problem& problem, int part, const HeldOut& held) {
  Intervals& intervals = model.intervals;
  Tensor& scores = intervals.scores[part];
  const Tensor old = scores.defined() ? scores : intervals.pooled;
  scores = old * widening_for(held, *intervals.spread, old, problem);
}

void widen_all(Model& model, const Problem& problem, const HeldOut& held) {
  Intervals& intervals = model.intervals;
  const double factor = widening_for(held, *intervals.spread, intervals.pooled, problem);
  intervals.pooled = intervals.pooled * factor;
  for (Tensor& scores : intervals.scores) {
    if (scores.defined()) scores = scores * factor;
  }
}

}  // namespace architope
