#include "ensemble/forecast.h"

namespace architope {

bool leans_on_nearby_dates(const Ensemble& ensemble, const Correction& correction) {
  const auto interpolates = [](const Trial& member) {
    return member.copies > 0 && fills_in_dates(member.candidate);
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

  Validation forward = whole.on({std::make_shared<Fold>(fold)});
  forward.whole = std::make_shared<Fold>(Fold{rows});
  std::vector<Trial> trials;
  if (apart) {
    const double power = leader.settings.value("power", 1.0);
    Json list = {{{"power", power}}};
    if (effort.explores) list.push_back({{"power", power}, {"bins", 0}});
    if (effort.explores) list.push_back({{"power", power}, {"family", "trees"}, {"epochs", 300}});
    const TaskPtr& task = whole.objective->task();
    for (const Candidate& own : suited_candidates(list, data, rows, task, true))
      trials.push_back({own, forward, "later dates"});
    trials.push_back({straight_candidate(task), forward, "straight"});
  } else {
    trials.push_back({leader, forward, "later dates"});
  }
  for (Trial& trial : trials) trial.optional = !apart;
  train_trials("Holding out the latest period", each_of(trials));
  std::erase_if(trials, [](const Trial& trial) { return !trial.validated(); });
  if (trials.empty()) return {};
  if (!apart) return Forecast{column, fold.held, trials[0].outcomes[0].predictions};
  const Mixture mixture = finished_mixture(trials, 2);
  return Forecast{column, fold.held, mixture.held[0], mixture.model};
}

}  // namespace architope
