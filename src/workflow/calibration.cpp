#include "workflow/calibration.h"

#include "ensemble/spread.h"
#include "model/intervals.h"

namespace architope {
namespace {

double high_score(const Tensor& scores) {
  return Distribution(to_vector<double>(scores)).quantile(0.9);
}

/// `spread`, widened as far as the errors of the latest period passed the usual `scores`. Null if
/// they did not, or there is no forecast.
ModulePtr spread_beyond(const std::optional<Forecast>& forecast, const Dataset& data,
                        const ModulePtr& spread, const Tensor& scores) {
  if (!forecast) return nullptr;
  const Tensor errors = (forecast->predicted - take_rows(data.y, forecast->latest)).abs();
  const double factor = high_score(errors / forward_rows(*spread, data.x, forecast->latest)) /
                        std::max(high_score(scores), 1e-9);
  return factor > 1 ? blend({spread}, {{factor}}) : nullptr;
}

/// A spread that `refit` has divided by part, as f_0 and its parts; or any other, with no parts.
std::pair<ModulePtr, std::vector<ModulePtr>> spreads_of(const Model& model) {
  const auto divided = std::dynamic_pointer_cast<ArchitopeModule>(model.intervals.spread);
  if (!divided || divided->partition() != model.network->partition())
    return {model.intervals.spread, {}};
  return {divided->fallback(), divided->parts()};
}

}  // namespace

Intervals calibrate(const Fitted& fitted, const Problem& problem,
                    std::span<const std::uint64_t> keys) {
  const Validation& validation = fitted.global.validation;
  const Spread spread = fit_spread(fitted.whole.all_held(), validation, keys);
  Intervals intervals{spread.model, {}, sorted_scores(spread.scores)};
  std::vector<Rows> by_part(fitted.routing.partition->size() + 1);
  for (int position = 0; const int row : validation.held()) {
    const int part = fitted.routing.route[row];
    (part < 0 ? by_part.back() : by_part[part]).push_back(position++);
  }
  for (const Rows& own : by_part) {
    const bool enough = std::ssize(own) >= kFewestOwnScores && own.size() < spread.scores.size(0);
    intervals.scores.push_back(enough ? sorted_scores(take_rows(spread.scores, own)) : Tensor());
  }
  intervals.spread =
      divide_by_dates(problem.schema.inputs, spread.model,
                      spread_beyond(fitted.forecast, problem.data, spread.model, intervals.pooled));
  intervals.spread->eval();
  return intervals;
}

Intervals extended_intervals(const Model& model, const PartitionPtr& partition) {
  Intervals intervals = model.intervals;
  intervals.scores.resize(partition->size() + 1, model.intervals.scores.back());
  if (auto [whole, parts] = spreads_of(model); !parts.empty()) {
    parts.resize(partition->size());
    intervals.spread = std::make_shared<ArchitopeModule>(partition, whole, parts);
    intervals.spread->eval();
  }
  return intervals;
}

void recalibrate(Model& model, const Problem& problem, int part, const Tensor& errors,
                 const Rows& rows, const std::vector<Input>& known,
                 const std::optional<Forecast>& forecast) {
  auto [whole, parts] = spreads_of(model);
  ModulePtr plain = whole;
  while (const auto by_date = std::dynamic_pointer_cast<ArchitopeModule>(plain)) {
    plain = by_date->fallback();
  }
  Tensor& scores = model.intervals.scores[part];
  scores = sorted_scores(errors / forward_rows(*plain, problem.data.x, rows));
  const PartitionPtr& partition = model.network->partition();
  parts.resize(partition->size());
  parts[part] = divide_by_dates(known, plain, spread_beyond(forecast, problem.data, plain, scores));
  if (parts[part] == model.intervals.spread) return;
  model.intervals.spread = std::make_shared<ArchitopeModule>(partition, whole, parts);
  model.intervals.spread->eval();
}

void widen(Intervals& intervals, const Problem& problem, int part, const Tensor& errors,
           const Rows& rows) {
  Tensor& scores = intervals.scores[part];
  const Tensor fresh =
      sorted_scores(errors / forward_rows(*intervals.spread, problem.data.x, rows));
  if (high_score(fresh) > high_score(scores.defined() ? scores : intervals.pooled)) scores = fresh;
}

}  // namespace architope
