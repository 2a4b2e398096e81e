#include "discover/discover.h"

#include "discover/borders.h"
#include "discover/search.h"
#include "ensemble/portfolio.h"
#include "partition/spec.h"

namespace architope {
namespace {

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
                                        const std::vector<Influence>& ranked,
                                        const std::vector<Influence>& own_ranked,
                                        const EffortPlan& effort) {
  const Validation& validation = ensemble.validation;
  if (validation.fewest_rows() < 4 * kFewestPartRows || ensemble.tunable() == nullptr) return {};
  const Validated fallback = corrected(ensemble.mixture, correction);
  const std::size_t first = validation.first_unraced();
  std::optional<Discovery> best;
  const auto consider = [&](Discovery found, Bar bar, double least_gain) {
    found.parts = fit_routed_parts(ensemble, correction, found.routing, effort, least_gain);
    const Validated divided = with_parts(fallback, validation, found.parts, found.routing);
    found.gain =
        1 - held_error(divided, validation, first) / held_error(fallback, validation, first);
    if (best) bar.gain = best->gain + bar.gain / 2;
    if (validation.referee->prefers(bar, found.by, held_losses(fallback, validation, first),
                                    held_losses(divided, validation, first))) {
      best = std::move(found);
    }
  };
  if (auto found = screened_parts(ensemble, plain_partitions(validation, own_ranked, effort)))
    consider(std::move(*found), kKeepPartition, kKeepPartition.gain);
  const Survey survey = survey_of(ensemble, ranked, effort);
  const std::optional<Division> division = best_division(survey, ranked);
  if (auto routing = division ? draw_borders(survey, *division) : std::nullopt) {
    // An exact value is worth having even where it saves little of the whole error.
    consider({std::move(*routing), {}, {}, "learned borders"},
             division->sides.has_constant() ? kKeepConstants : kKeepPartition, 0);
  }
  return best;
}

}  // namespace architope
