#include "ensemble/forecast.h"

#include "partition/boxes.h"

namespace architope {

ModulePtr Forecast::divide(ModulePtr inside, const ModulePtr& outside) const {
  for (const PartitionPtr& partition : beyond) {
    inside = std::make_shared<ArchitopeModule>(partition, inside, std::vector{outside});
  }
  return inside;
}

std::optional<Forecast> fit_forecast(const Global& global, const Correction& correction,
                                     const std::vector<Influence>& influences, const Rows& rows,
                                     Effort effort) {
  const Validation& whole = global.validation;
  const Dataset& data = whole.data();
  const auto is_date = [&](int j) { return data.inputs[j].kind == ColumnKind::date; };
  Rows dates;
  for (const Influence& influence : influences) {
    if (is_date(influence.column)) dates.push_back(influence.column);
  }
  if (dates.empty()) return {};
  const int column = dates[0];
  const Fold fold = latest_split(rows, to_vector<double>(data.x.select(1, column)), 0.2);
  if (fold.held.empty() || fold.train.size() < fold.held.size()) return {};

  const auto interpolates = [](const Entry& member) {
    return member.candidate.recipe.waves > 0 && member.candidate.recipe.time_frequency > 0;
  };
  const bool apart = std::ranges::any_of(global.members, interpolates) ||
                     std::ranges::any_of(correction.columns, is_date);
  Validation forward{whole.runner, whole.objective, {std::make_shared<Fold>(fold)}, whole.seed};
  if (apart) forward.folds.push_back(std::make_shared<Fold>(Fold{rows}));
  Candidate candidate = global.leader().candidate;
  if (apart) {
    const Portfolio usual(data, rows, candidate.training.loss, Effort::standard, true);
    candidate = usual.first();
    candidate.recipe.power = global.leader().candidate.recipe.power;
  }
  std::vector<Entry> entries = {{candidate, forward, "forecast", {}, !apart}};
  if (apart && effort != Effort::quick) {
    candidate.recipe.bins = 0;
    entries.push_back({candidate, forward, "forecast"});
  }
  train_entries("Holding out the latest period", entries);
  std::vector<ModulePtr> models;
  std::vector<Tensor> predictions;
  for (const Entry& entry : entries) {
    if (!entry.validated()) continue;
    models.push_back(entry.validated()->model);
    predictions.push_back(entry.outcomes[0].predictions);
  }
  if (models.empty()) return {};
  std::vector<PartitionPtr> beyond;
  for (const int j : dates) {
    const Input& date = data.inputs[j];
    beyond.push_back(box_partition({{"beyond", {{j, Range().low, date.low}}},
                                    {"beyond", {{j, point_range(j, date.high).high}}}},
                                   data.inputs));
  }
  const std::vector equal(models.size(), 1.0 / static_cast<double>(models.size()));
  return Forecast{column, fold.held, at::stack(predictions).mean(0), beyond,
                  apart ? blend(models, equal) : nullptr};
}

}  // namespace architope
