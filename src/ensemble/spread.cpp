#include "ensemble/spread.h"

#include "ensemble/portfolio.h"
#include "ensemble/race.h"
#include "features/recipe.h"
#include "features/transforms.h"
#include "learn/targets.h"
#include "model/intervals.h"

namespace architope {
namespace {

constexpr std::size_t kFewestRowsToLearnFrom = 400;
constexpr double kLevel = 0.95;

/// A table of the held-out rows alone, with their predictions and any hint as further columns.
Dataset table_of(const HeldOut& held, const Dataset& data, const Tensor& targets,
                 const ModulePtr& hint) {
  const Tensor x = take_rows(data.x, held.rows);
  const Tensor further =
      hint ? at::cat({held.predicted, forward_rows(*hint, x)}, 1) : held.predicted;
  Dataset own{without_directions(data.inputs), at::cat({x, further}, 1), targets};
  own.weights = weights_at(data, held.rows);
  for (const Tensor& values : further.unbind(1)) {
    Input& input = own.inputs.emplace_back();
    input.name = fmt::format("(prediction {})", own.inputs.size());
    input.low = values.min().item<double>();
    input.high = values.max().item<double>();
  }
  return own;
}

/// They learn logarithms, so that small spreads are as well told apart as large ones.
Json spread_learners(std::size_t rows, const EffortPlan& effort) {
  const int epochs = std::clamp<int>(1500 / std::sqrt(static_cast<double>(rows)), 4, 30);
  Json list = {{{"family", "trees"},
                {"leaves", 6},
                {"leaf-rows", 60},
                {"bins", 31},
                {"rate", 0.12},
                {"epochs", effort.explores ? 100 : 40}},
               {{"family", "linear"}, {"linear", false}, {"penalty", 100}, {"epochs", 8}}};
  if (effort.explores)
    list.push_back({{"height", 32},
                    {"bins", 0},
                    {"waves", 0},
                    {"weight-decay", 1},
                    {"batch", 256},
                    {"epochs", epochs}});
  for (Json& settings : list) settings["power"] = 0;
  return list;
}

}  // namespace

Spread fit_spread(const HeldOut& held, const Validation& validation,
                  std::span<const std::uint64_t> keys, const ModulePtr& hint,
                  const EffortPlan& effort) {
  // Probabilities already say how sure each row is.
  if (held.misses.size(1) == 1) return {constant({1}), held.misses};
  const Dataset& data = validation.data();
  // A floor keeps the spread from 0, where one miss would be a huge score. On a law with no noise,
  // the folds' networks can also be more exact than their blend is.
  const Tensor sizes = pooled_quantiles(held.misses.abs());
  const Tensor least =
      (sizes[sizes.size(0) / 2] / 10)
          .maximum(1e-4 * tamed(take_rows(data.y, held.rows).slice(1, 0, held.predicted.size(1)))
                              .std(0, false)
                              .repeat({2}))
          .clamp_min(1e-150);
  const Dataset table = table_of(held, data, held.misses.maximum(least), hint);
  const Tensor quantiles = pooled_quantiles(table.y, table.weights),
               usual = quantiles[static_cast<std::int64_t>(kLevel * (quantiles.size(0) - 1))];
  Spread flat{constant(to_vector<double>(usual)), held.misses / usual};
  if (held.rows.size() < kFewestRowsToLearnFrom) return flat;

  std::vector<std::uint64_t> own_keys;
  own_keys.reserve(held.rows.size());
  for (const int row : held.rows) own_keys.push_back(keys[row]);
  const Rows rows = all_rows(table.rows());
  const Objective objective(make_task(fmt::format("quantile:{}", kLevel)), table, rows);
  Referee referee;
  const Validation halves{validation.runner,
                          &objective,
                          grouped_folds(rows, own_keys, 2, validation.seed),
                          validation.seed,
                          {},
                          &referee,
                          std::make_shared<Fold>(Fold{rows})};
  if (halves.folds.size() < 2) return flat;
  std::vector<Trial> trials;
  for (const Candidate& candidate :
       stated_candidates(spread_learners(rows.size(), effort), objective.task(), rows.size(), true))
    trials.push_back({candidate, halves, "spread"});
  train_trials("Calibrating intervals", each_of(trials));
  std::erase_if(trials, [](const Trial& trial) { return !trial.validated(); });

  std::vector<Validated> members = {as_it_is(flat.model, halves)};
  for (const Trial& trial : trials) members.push_back(*trial.validated());
  const Mixture mixture = mix(members, halves);
  if (!referee.prefers(kVarySpread, "", held_losses(members[0], halves),
                       held_losses(mixture, halves)))
    return flat;
  for (std::size_t i = 0; i < trials.size(); ++i)
    allot_copies(trials[i], mixture.weights[i + 1], 1);
  finish_trials("Calibrating intervals", each_of(trials));
  std::vector<ModulePtr> modules = {flat.model};
  for (const Trial& trial : trials) modules.push_back(trial.validated()->model);
  const Tensor spread =
      at::empty_like(table.y).index_copy_(0, to_indices(halves.held()), mixture.all_held());
  const ModulePtr learned =
      chain({hint ? concatenate({chain({}), hint}) : chain({}), blend(modules, mixture.weights),
             floor_at_zero(std::vector(usual.size(0), true))});
  return {blend({learned, constant(to_vector<double>(least))}, {{1, 1}}),
          held.misses / (spread.relu() + least)};
}

ModulePtr fringe_spread(const std::vector<Fringe>& fringes, const Tensor& sizes) {
  constexpr double kFarthest = 3;  // In ranges.
  const auto unit = sizes.max().item<double>();
  std::vector<Scaling> distances;
  for (const auto& [column, low, high, slope] : fringes) {
    if (!(slope > 0 && unit > 0)) continue;
    const double far = kFarthest * (high - low);
    distances.push_back({column, high, slope, high, high, high + far});
    distances.push_back({column, low, -slope, low, low - far, low});
  }
  if (distances.empty()) return nullptr;
  const Tensor weights = (sizes / unit).to(at::kFloat).repeat({std::ssize(distances), 1});
  return chain(
      {scaler(distances),
       std::make_shared<Dense>(std::vector{weights, at::zeros_like(weights[0])}, Activation::relu),
       unit_unscaler(unit, sizes.size(0))});
}

}  // namespace architope
