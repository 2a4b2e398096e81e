#include "ensemble/forecast.h"

#include "partition/boxes.h"

namespace architope {

ModulePtr divide_by_dates(const std::vector<Input>& inputs, ModulePtr inside,
                          const ModulePtr& outside) {
  for (int j = 0; outside && j < inputs.size(); ++j) {
    const Input& date = inputs[j];
    if (date.kind != ColumnKind::date) continue;
    const PartitionPtr beyond = box_partition({{"beyond", {{j, Range().low, date.low}}},
                                               {"beyond", {{j, point_range(j, date.high).high}}}},
                                              inputs);
    inside = std::make_shared<ArchitopeModule>(beyond, inside, std::vector{outside});
  }
  return inside;
}

bool leans_on_nearby_dates(const Global& global, const Correction& correction) {
  const auto interpolates = [](const Entry& member) {
    return member.candidate.recipe.waves > 0 && member.candidate.recipe.time_frequency > 0;
  };
  const auto is_date = [&](int j) {
    return global.validation.data().inputs[j].kind == ColumnKind::date;
  };
  return std::ranges::any_of(global.members, interpolates) ||
         std::ranges::any_of(correction.columns, is_date);
}

std::optional<Forecast> fit_forecast(const Validation& whole, const Candidate& leader, bool apart,
                                     const std::vector<Influence>& influences, const Rows& rows,
                                     Effort effort) {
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
    const Portfolio usual(data, rows, candidate.training.loss, Effort::standard, true);
    candidate = usual.first();
    candidate.recipe.power = leader.recipe.power;
  }
  std::vector<Entry> entries = {{candidate, forward, "forecast", {}, !apart}};
  if (apart && effort != Effort::quick) {
    candidate.recipe.bins = 0;
    entries.push_back({candidate, forward, "forecast"});
  }
  if (apart) entries.push_back({as_linear(candidate), forward, "forecast"});
  train_entries("Holding out the latest period", entries);
  std::vector<Validated> members;
  for (const Entry& entry : entries) {
    if (entry.validated()) members.push_back(*entry.validated());
  }
  if (members.empty()) return {};
  const Mixture mixture = mix(members, forward);
  return Forecast{column, fold.held, mixture.held[0], apart ? mixture.model : nullptr};
}

}  // namespace architope
