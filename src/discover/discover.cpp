#include "discover/discover.h"

#include "discover/routers.h"
#include "ensemble/portfolio.h"
#include "partition/spec.h"

namespace architope {
namespace {

/// As a median error, in standard deviations of the target.
constexpr double kMostNoise = 0.25;
constexpr std::size_t kFewestDividedRows = 4 * kFewestPartRows, kMostBorderColumns = 8;

std::optional<Discovery> learned_parts(const Ensemble& ensemble,
                                       const std::vector<Influence>& influences,
                                       const EffortPlan& effort) {
  const Validation& validation = ensemble.validation;
  const Dataset& data = validation.data();
  if (!validation.objective->task()->traits().residual) return {};
  // Where noise is this large, a jump that stands above it is no trouble to f_0.
  const Tensor y = take_rows(data.y, validation.folds[0]->held);
  const Tensor errors = (ensemble.mixture.held[0] - y).abs() / y.std(0).clamp_min(1e-300);
  if (errors.mean(1).median().item<double>() > kMostNoise) return {};

  const Rows rows = sample_rows(validation.folds[0]->train, effort.border_rows, 0);
  std::vector<int> columns;
  for (const auto& [j, size] : influences) {
    if (data.inputs[j].kind != ColumnKind::number || data.inputs[j].period > 0 ||
        data.inputs[j].direction != 0)
      continue;
    if (columns.size() == kMostBorderColumns || size < influences[0].size / 20) break;
    if (Distribution(column_at(data.x, j, rows)).counts().size() > 8) columns.push_back(j);
  }
  if (columns.empty() || rows.size() < 2 * kFewestDividedRows) return {};
  std::ranges::sort(columns);
  // The bends of grids and trees would pass for jumps, so the usual network draws the links.
  Trial plain{usual_candidate(validation.objective->task(), rows.size()),
              validation.on({std::make_shared<Fold>(Fold{rows, validation.folds[0]->held})}),
              "links"};
  plain.candidate.columns = validation.columns;
  train_trials("Looking for parts", {&plain});
  if (!plain.validated()) return {};
  Module& model = *plain.outcomes[0].model;
  const auto links = smooth_links(model, data, rows, columns, validation.runner->threads());
  Experts experts = find_experts(validation, rows, links);
  if (experts.models.size() < 2) return {};
  auto routing = fit_router(std::move(experts), validation, columns);
  return routing ? std::optional(Discovery{std::move(*routing), {}, {}, "learned borders"})
                 : std::nullopt;
}

/// The most influential categories, and the median of the most influential number.
std::vector<Discovery> plain_partitions(const Validation& validation,
                                        const std::vector<Influence>& influences,
                                        const EffortPlan& effort) {
  const Dataset& data = validation.data();
  const Rows& rows = validation.folds[0]->train;
  std::vector<Discovery> plain;
  int categories = effort.categories, numbers = categories / 2;
  for (const Influence& influence : influences) {
    const Input& input = data.inputs[influence.column];
    const bool text = input.kind == ColumnKind::category;
    PartitionSpec spec{PartitionSpec::Kind::columns, {{input.name}}};
    if (text ? input.levels.size() * kFewestPartRows > rows.size() || input.levels.size() > 48
             : input.kind != ColumnKind::number || input.direction != 0)
      continue;
    if ((text ? categories : numbers)-- <= 0) continue;
    if (!text) {
      const Distribution values(column_at(data.x, influence.column, sample_rows(rows, 4000, 0)));
      const auto above = std::ranges::upper_bound(values.sorted(), values.quantile(0));
      if (above == values.sorted().end()) continue;
      spec.axes[0].cuts = {std::max(*above, values.quantile(0.5))};
    }
    plain.push_back({route_rows(fit_partition(spec, data, rows, 0), data),
                     {},
                     text ? input.name : "",
                     input.name});
  }
  return plain;
}

/// Tunes copies of the leader on each part of the first fold, and on all of it as a control.
std::optional<Discovery> screened_parts(const Ensemble& ensemble, std::vector<Discovery> plain) {
  const Validation& whole = ensemble.validation;
  if (plain.empty()) return {};
  std::vector<Trial> trials = {*tuned_copy(ensemble, whole, "control")};
  std::vector<std::size_t> owners = {plain.size()};
  for (std::size_t p = 0; p < plain.size(); ++p) {
    const Partition& partition = *plain[p].routing.partition;
    for (int i = 0;
         const Validation& part : whole.by_part(plain[p].routing.route, partition.size())) {
      const std::string& name = partition.names()[i++];
      if (part.fewest_rows() < kFewestPartRows) continue;
      trials.push_back(*tuned_copy(ensemble, part, name));
      owners.push_back(p);
    }
  }
  train_trials("Trying the table's own parts", each_of(trials), 1);
  const Rows& held = whole.folds[0]->held;
  const Tensor& untuned = ensemble.tunable()->outcomes[0].predictions;
  std::vector<Tensor> predictions(plain.size() + 1, untuned);
  for (std::size_t e = 0; e < trials.size(); ++e) {
    if (!std::isfinite(trials[e].error())) continue;
    const Tensor own = to_indices(positions_in(held, trials[e].validation.folds[0]->held));
    predictions[owners[e]] =
        predictions[owners[e]].index_copy(0, own, trials[e].outcomes[0].predictions);
  }
  const auto error = [&](const Tensor& predicted) {
    return whole.objective->mean(predicted, held);
  };
  const Tensor control = std::ranges::min({predictions.back(), untuned}, {}, error);
  const auto best = std::ranges::min_element(predictions.begin(), predictions.end() - 1, {}, error);
  Discovery& found = plain[best - predictions.begin()];
  const bool gains =
      whole.referee->prefers(kTryPartition, found.by, whole.objective->losses(control, held),
                             whole.objective->losses(*best, held));
  return gains ? std::optional(std::move(found)) : std::nullopt;
}

}  // namespace

std::optional<Discovery> discover_parts(const Ensemble& ensemble, const Correction& correction,
                                        const std::vector<Influence>& influences,
                                        const EffortPlan& effort) {
  const Validation& validation = ensemble.validation;
  if (validation.fewest_rows() < kFewestDividedRows || ensemble.tunable() == nullptr) return {};
  const Validated fallback = corrected(ensemble.mixture, correction);
  const std::size_t first = validation.first_unraced();
  std::optional<Discovery> best;
  const auto consider = [&](std::optional<Discovery> found) {
    if (!found) return;
    found->parts =
        fit_routed_parts(ensemble, correction, found->routing, effort, kKeepPartition.gain);
    const Validated divided = with_parts(fallback, validation, found->parts);
    found->gain =
        1 - held_error(divided, validation, first) / held_error(fallback, validation, first);
    Bar bar = kKeepPartition;
    if (best) bar.gain = best->gain + bar.gain / 2;
    if (validation.referee->prefers(bar, found->by, held_losses(fallback, validation, first),
                                    held_losses(divided, validation, first))) {
      best = std::move(found);
    }
  };
  consider(screened_parts(ensemble, plain_partitions(validation, influences, effort)));
  consider(learned_parts(ensemble, influences, effort));
  return best;
}

}  // namespace architope
