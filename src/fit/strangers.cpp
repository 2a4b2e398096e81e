#include "fit/fit.h"

namespace architope {
namespace {

/// A column of fewer labels has none that is new, as a rule.
constexpr std::size_t kFewestGroupLabels = 33;
constexpr std::size_t kManyRows = 50'000, kMostMembers = 5;
/// New groups are told apart if their loss is this many times that of known ones.
constexpr double kHarder = 1.15;

/// The most influential column of many labels.
std::optional<Groups> by_labels(const Dataset& data, const std::vector<Influence>& influences) {
  for (const auto& [j, size] : influences) {
    if (data.inputs[j].levels.size() >= kFewestGroupLabels && size >= influences[0].size / 10)
      return labelled_groups(data, j);
  }
  return {};
}

}  // namespace

std::optional<Strangers> try_strangers(const Ensemble& ensemble, std::optional<Groups> groups,
                                       const std::vector<Influence>& influences,
                                       const Problem& problem, const Options& options) {
  const Validation& known = ensemble.validation;
  if (!groups) groups = by_labels(known.data(), influences);
  if (!groups) return {};
  const Validation apart = known.on(validation_folds(problem, known.whole->train, options.folds,
                                                     options.split_seed, groups->keys));
  std::vector<Trial> trials;
  // The ratio of two errors is plain enough from one member, where there are many rows.
  const bool brief = !plan_for(options.effort).explores || known.whole->train.size() > kManyRows;
  const std::vector<const Trial*> members = ensemble.heaviest(brief ? 1 : kMostMembers);
  trials.reserve(members.size());
  for (const Trial* member : members)
    trials.push_back({member->candidate, apart, "new groups", nullptr, false});
  train_trials("Holding out whole groups", each_of(trials));
  std::vector<Tensor> before, after;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (!trials[i].validated()) continue;
    before.push_back(members[i]->validated()->all_held());
    after.push_back(trials[i].validated()->all_held());
  }
  if (after.empty()) return {};
  Strangers strangers{std::move(*groups), apart.held(), at::stack(after).mean(0)};
  const Objective& objective = *known.objective;
  const bool harder = objective.mean(strangers.scores, strangers.rows) >
                      kHarder * objective.mean(at::stack(before).mean(0), known.held());
  return harder ? std::optional(std::move(strangers)) : std::nullopt;
}

}  // namespace architope
