#include "ensemble/mixture.h"

#include <numeric>

#include "base/random.h"

namespace architope {
namespace {

constexpr int kSteps = 16, kMostResamples = 8;
constexpr std::size_t kMostWeighedRows = 20'000;
/// A member of less weight is not worth its time in prediction.
constexpr double kLeastWeight = 0.04;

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
  positions =
      sample_rows(positions.empty() ? all_rows(std::ssize(rows)) : positions, kMostWeighedRows, 0);
  std::vector<Tensor> predictions;
  predictions.reserve(members.size());
  for (const Validated& member : members)
    predictions.push_back(take_rows(member.all_held(), positions));
  for (int& position : positions) position = rows[position];
  return greedy_weights(*validation.objective, predictions, positions);
}

}  // namespace

std::vector<int> greedy_order(const Objective& objective, const std::vector<Tensor>& predictions,
                              const Rows& rows, int steps) {
  const Tensor all = at::stack(predictions);
  const auto losses_of = objective.for_many(rows, all.size(0));
  std::vector<int> order;
  std::size_t best = 0;
  double lowest = INFINITY;
  Tensor mean = predictions[0];
  for (int step = 1; step <= steps; ++step) {
    const Tensor means = step == 1 ? all : at::lerp(mean.expand_as(all), all, 1.0 / step);
    const std::vector<double> losses = losses_of(means);
    const int chosen = order.emplace_back(std::ranges::min_element(losses) - losses.begin());
    mean = means[chosen];
    if (step > 1 && !(losses[chosen] < lowest - 1e-9 * std::abs(lowest))) continue;
    lowest = losses[chosen];
    best = step;
  }
  order.resize(best);
  return order;
}

std::vector<double> greedy_weights(const Objective& objective,
                                   const std::vector<Tensor>& predictions, const Rows& rows) {
  if (predictions.size() == 1) return {1};
  const int resamples = std::clamp<int>(
      kMostWeighedRows / 2 / std::max<std::size_t>(rows.size(), 1), 1, kMostResamples);
  std::vector<double> weights(predictions.size());
  Random random(0);
  for (int i = 0; i < resamples; ++i) {
    Rows positions = all_rows(std::ssize(rows)), drawn;
    for (int& position : positions) {
      if (resamples > 1) position = static_cast<int>(random.below(rows.size()));
      drawn.push_back(rows[position]);
    }
    std::vector<Tensor> own;
    own.reserve(predictions.size());
    for (const Tensor& all : predictions) own.push_back(take_rows(all, positions));
    const std::vector<int> order = greedy_order(objective, own, drawn, kSteps);
    for (const int member : order)
      weights[member] += 1.0 / static_cast<double>(order.size() * resamples);
  }
  const double least = std::min(kLeastWeight, std::ranges::max(weights));
  std::ranges::replace_if(weights, [&](double weight) { return weight < least; }, 0);
  const double total = std::reduce(weights.begin(), weights.end());
  for (double& weight : weights) weight /= total;
  return weights;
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
  mixture.model = blend_of(members, mixture.weights);
  return mixture;
}

ModulePtr blend_of(const std::vector<Validated>& members, std::span<const double> weights) {
  std::vector<ModulePtr> modules(members.size());
  std::ranges::transform(members, modules.begin(), &Validated::model);
  return flat_blend(modules, weights);
}

void allot_copies(Trial& trial, double weight, int models) {
  const int share =
      learner_of(trial.candidate).gains_from_copies() ? std::lround(weight * models) : 1;
  trial.copies = weight > 0 ? std::max(share, 1) : 0;
}

}  // namespace architope
