#include "ensemble/mixture.h"

namespace architope {
namespace {

/// From the held-out rows of every fold but `skipped`, or of all if that leaves none.
std::vector<double> weights_without(const std::vector<Validated>& members,
                                    const Validation& validation, std::size_t skipped) {
  const Rows rows = validation.held();
  Rows positions;
  for (int k = 0, at = 0; k < validation.folds.size(); ++k) {
    for (const auto end = at + validation.folds[k]->held.size(); at < end; ++at) {
      if (k != skipped) positions.push_back(at);
    }
  }
  positions = sample_rows(positions.empty() ? all_rows(std::ssize(rows)) : positions, 20'000, 0);
  std::vector<Tensor> predictions;
  predictions.reserve(members.size());
  for (const Validated& member : members) {
    predictions.push_back(take_rows(member.all_held(), positions));
  }
  for (int& position : positions) position = rows[position];
  return greedy_weights(*validation.objective, predictions, positions);
}

}  // namespace

std::vector<double> greedy_weights(const Objective& objective,
                                   const std::vector<Tensor>& predictions, const Rows& rows,
                                   int steps) {
  if (predictions.size() == 1) return {1};
  std::vector<double> counts(predictions.size()), best;
  double lowest = INFINITY;
  Tensor mean = predictions[0];
  for (int step = 1; step <= steps; ++step) {
    std::vector<double> errors;
    errors.reserve(predictions.size());
    for (const Tensor& own : predictions) {
      errors.push_back(objective.mean(mean.lerp(own, 1.0 / step), rows));
    }
    const auto chosen = std::ranges::min_element(errors) - errors.begin();
    mean = mean.lerp(predictions[chosen], 1.0 / step);
    ++counts[chosen];
    if (step > 1 && !(errors[chosen] < lowest * (1 - 1e-9))) continue;
    lowest = errors[chosen];
    best = counts;
    for (double& weight : best) weight /= step;
  }
  return best;
}

Mixture mix(const std::vector<Validated>& members, const Validation& validation) {
  Mixture mixture{{}, weights_without(members, validation, SIZE_MAX)};
  std::vector<ModulePtr> modules(members.size());
  for (std::size_t k = 0; k < validation.folds.size(); ++k) {
    const std::vector<double> weights = weights_without(members, validation, k);
    // Summed about the first member, so that targets near 1e12 keep their small differences.
    const Tensor& origin = members[0].held[k];
    Tensor shift = at::zeros_like(origin);
    for (std::size_t i = 0; i < members.size(); ++i) {
      modules[i] = members[i].by_fold[k];
      shift.add_(members[i].held[k] - origin, weights[i]);
    }
    mixture.by_fold.push_back(flat_blend(modules, weights));
    mixture.held.push_back(origin + shift);
  }
  std::ranges::transform(members, modules.begin(), &Validated::model);
  mixture.model = flat_blend(modules, mixture.weights);
  return mixture;
}

}  // namespace architope
