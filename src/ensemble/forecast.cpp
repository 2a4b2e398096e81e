#include "ensemble/forecast.h"

namespace architope {

bool leans_on_nearby_dates(const Ensemble& ensemble, const Correction& correction) {
  const auto interpolates = [](const Trial& member) {
    const Json& settings = member.candidate.settings;
    return settings.value("waves", 0) > 0 && settings.value("time-frequency", 0.0) > 0;
  };
  const auto is_date = [&](int j) {
    return ensemble.validation.data().inputs[j].kind == ColumnKind::date;
  };
  return std::ranges::any_of(ensemble.members, interpolates) ||
         std::ranges::any_of(correction.columns, is_date);
}

std::optional<Forecast> fit_forecast(const Validation& whole, const Candidate& leader, bool apart,
                                     const std::vector<Influence>& influences, const Rows& rows,
                                     const EffortPlan& effort) {
  const Dataset& data = whole.data();
  const auto is_date = [&](int j) { return data.inputs[j].kind == ColumnKind::date; };
  const auto date = std::ranges::find_if(influences, is_date, &Influence::column);
  if (date == influences.end()) return {};
  const int column = date->column;
  const Fold fold = latest_split(rows, to_vector<double>(data.x.select(1, column)), 0.2);
  if (fold.held.empty() || fold.train.size() < fold.held.size()) return {};

  Validation forward{whole.runner, whole.objective, {std::make_shared<Fold>(fold)}, whole.seed};
  if (apart) forward.folds.push_back(std::make_shared<Fold>(Fold{rows}));
  Candidate candidate = leader;
  if (apart) {
    const Portfolio usual(data, rows, candidate.loss, plan_for(Effort::standard), true);
    candidate = where_known({{"power", leader.settings.value("power", 1.0)}}, usual.first());
  }
  std::vector<Trial> trials = {{candidate, forward, "forecast", {}, !apart}};
  if (apart && effort.explores) {
    candidate = where_known({{"bins", 0}}, candidate);
    trials.push_back({candidate, forward, "forecast"});
  }
  if (apart) trials.push_back({as_linear(candidate), forward, "forecast"});
  train_trials("Holding out the latest period", trials);
  std::vector<Validated> members;
  for (const Trial& trial : trials) {
    if (trial.validated()) members.push_back(*trial.validated());
  }
  if (members.empty()) return {};
  const Mixture mixture = mix(members, forward);
  return Forecast{column, fold.held, mixture.held[0], apart ? mixture.model : nullptr};
}

}  // namespace architope
