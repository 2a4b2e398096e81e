#include "discover/survey.h"

#include "ensemble/parts.h"

namespace architope {
namespace {

constexpr std::size_t kMostExpertRows = 4000;

/// The table's own targets: where a task has several scores, learners get a copy for each.
Tensor own_targets(const Validation& validation) {
  const Tensor& y = validation.data().y;
  return validation.objective->task()->width(1) > 1 ? y.slice(1, 0, 1) : y;
}

}  // namespace

std::vector<ModulePtr> train_experts(const Validation& validation,
                                     const std::vector<std::pair<Candidate, Rows>>& lessons) {
  const Dataset& data = validation.data();
  const Dataset plain{without_directions(data.inputs), data.x, own_targets(validation).contiguous(),
                      data.weights};
  const Objective objective(make_task("mae"), plain, validation.folds[0]->held);
  std::vector<Trial> trials;
  for (const auto& [candidate, rows] : lessons) {
    trials.push_back({candidate, validation.on({std::make_shared<Fold>(Fold{rows})}), "expert"});
    trials.back().validation.objective = &objective;
  }
  train_trials("Looking for parts", each_of(trials));
  std::vector<ModulePtr> experts;
  for (const Trial& trial : trials) {
    if (!trial.outcomes[0].usable()) return {};
    experts.push_back(trial.outcomes[0].model);
  }
  return experts;
}

bool is_skewed(const Dataset& data, const Rows& rows) {
  return Distribution(column_at(data.y, 0, rows)).skewness() > 0.5;
}

std::vector<ModulePtr> side_experts(const Survey& survey, const Sides& sides, int steps) {
  const Dataset& data = survey.data();
  std::vector<std::pair<Candidate, Rows>> lessons;
  for (int side = 0; side < sides.count(); ++side) {
    if (sides.is_constant(side)) continue;
    Rows rows;
    for (std::size_t i = 0; i < sides.labels.size(); ++i) {
      if (sides.labels[i] == side) rows.push_back(survey.fold.train[i]);
    }
    if (rows.size() < kPooledRows) return {};
    rows = sample_rows(rows, kMostExpertRows, 0);
    Candidate law = law_candidate(make_task("mae"), is_skewed(data, rows), 10, steps);
    for (const int j : survey.columns) law.columns.push_back(data.inputs[j].name);
    lessons.emplace_back(law, rows);
  }
  std::vector<ModulePtr> experts = train_experts(survey.validation, lessons);
  if (experts.size() < lessons.size()) return {};
  for (int side = 0; side < sides.count(); ++side) {
    if (sides.is_constant(side))
      experts.insert(experts.begin() + side, constant({sides.constants[side]}));
  }
  return experts;
}

Suitability suitability(const std::vector<ModulePtr>& experts, const Validation& validation,
                        const Rows& rows) {
  const Tensor y = take_rows(own_targets(validation), rows), unit = y.std(0).clamp_min(1e-300);
  std::vector<Tensor> predicted, errors, losses;
  for (const ModulePtr& expert : experts) {
    const Tensor values =
        forward_rows(*expert, validation.data().x, rows, validation.runner->threads());
    predicted.push_back(values / unit);
    errors.push_back(((values - y).abs() / unit).mean(1));
    losses.push_back(to_tensor(validation.objective->losses(scores_for(values, validation), rows)));
  }
  return {at::stack(predicted, 1), at::stack(errors, 1), at::stack(losses, 1)};
}

Stakes stakes_of(const Suitability& suited, const Sides& sides, const Tensor& expected) {
  constexpr double kFarBetter = 4;
  const Tensor errors = suited.errors.clone();
  Tensor usual = at::zeros({sides.count()}, at::kDouble);
  for (int side = 0; side < sides.count(); ++side) {
    const Tensor own = errors.select(1, side);
    // A constant suits the rows that have it, better than any network, and no others.
    if (sides.is_constant(side)) {
      own.copy_(at::where(own.eq(0), -1.0, INFINITY));
    } else if (const Tensor members = expected.eq(side); members.any().item<bool>()) {
      usual[side] = own.masked_select(members).median();
    }
  }
  const auto [least, best] = errors.min(1);
  const Tensor own = errors.gather(1, expected.unsqueeze(1)).squeeze(1);
  const Tensor moves =
      least.lt(0) | own.gt(kFarBetter * (least + usual.take(expected).maximum(usual.take(best))));
  const Tensor side = at::where(moves, best, expected);
  const Tensor costs = (suited.losses - suited.losses.gather(1, side.unsqueeze(1))).clamp_min(0);
  const double typical = costs.masked_select(costs.gt(0)).median().item<double>();
  return {side, (costs / typical).nan_to_num(0).clamp_max(1).contiguous()};
}

}  // namespace architope
