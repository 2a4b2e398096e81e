#include "ensemble/parts.h"

namespace architope {
namespace {

/// Beyond this many parts, the smaller ones try the narrow network alone.
constexpr std::size_t kMostWideParts = 48;

void add_trials(PartFit& part, const Ensemble& ensemble, bool wide, const EffortPlan& effort) {
  const Validation& folds = part.validation;
  const std::size_t rows = folds.folds[0]->train.size();
  if (folds.fewest_rows() < kFewestPartRows || folds.folds[0]->held.empty()) return;
  const Candidate& leader = ensemble.leader().candidate;
  part.trials.emplace_back("smooth network",
                           Trial{smooth_candidate(leader.loss, rows), folds, part.name});
  if (!wide) return;
  if (auto tuned = tuned_copy(ensemble, folds, part.name))
    part.trials.emplace_back("tuned copy", *tuned);
  if (!effort.explores || rows < 5 * kFewestPartRows) return;
  const Candidate own = for_part(leader, ensemble.validation.folds[0]->train.size(), rows);
  part.trials.emplace_back("own network", Trial{own, folds, part.name});
}

/// Keeps the trials that add something to the incumbent on the first fold.
void drop_idle_trials(PartFit& part) {
  auto& trials = part.trials;
  std::erase_if(trials, [](const auto& named) { return !std::isfinite(named.second.error()); });
  if (trials.empty()) return;
  std::vector<Tensor> predictions = {part.incumbent.held[0]};
  for (const auto& [what, trial] : trials) {
    const Tensor& plain = trial.outcomes[0].predictions;
    predictions.insert(predictions.end(),
                       {plain, part.correction.model ? plain + part.correction.held[0] : plain});
  }
  const Validation& folds = part.validation;
  const auto weights = greedy_weights(*folds.objective, predictions, folds.folds[0]->held);
  for (std::size_t i = trials.size(); i-- > 0;) {
    if (weights[2 * i + 1] + weights[2 * i + 2] < 0.2) trials.erase(trials.begin() + i);
  }
}

/// Such as "0.25 f_0 + 0.75 tuned copy". Weights of one name add up.
std::string describe_mixture(const std::vector<std::string>& names,
                             std::span<const double> weights) {
  std::map<std::string, double> sums;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (weights[i] > 0) sums[names[i]] += weights[i];
  }
  std::vector<std::string> terms;
  terms.reserve(sums.size());
  for (const auto& [name, sum] : sums) {
    terms.push_back(sums.size() == 1 ? name : fmt::format("{:.2f} {}", sum, name));
  }
  return fmt::format("{}", fmt::join(terms, " + "));
}

/// A tie goes to the first member, which is f_0 if `f0_first`.
void blend_and_judge(PartFit& part, const Bar& bar, bool f0_first) {
  const Validation& folds = part.validation;
  std::vector<Validated> members;
  std::vector<std::string> names;
  for (const auto& [what, trial] : part.trials) {
    const auto validated = trial.validated();
    if (!validated) continue;
    members.push_back(narrowed(*validated, trial.validation, folds));
    if (part.correction.model) members.push_back(corrected(members.back(), part.correction));
    names.resize(members.size(), what);
  }
  if (members.empty()) return;
  if (part.f0) {
    const auto at = f0_first ? 0 : std::ssize(members);
    members.insert(members.begin() + at, *part.f0);
    names.insert(names.begin() + at, "f_0");
  }
  const Mixture mixture = mix(members, folds);
  part.best = mixture;
  part.uses = describe_mixture(names, mixture.weights);
  part.wins = folds.referee->prefers(bar, part.name, held_losses(part.incumbent, folds),
                                     held_losses(mixture, folds));
}

}  // namespace

Routing route_rows(PartitionPtr partition, const Dataset& data) {
  auto route = to_vector<int>(forward_rows(*partition, data.x));
  return {std::move(partition), std::move(route)};
}

void fit_parts(std::vector<PartFit>& parts, const Bar& bar, bool screen) {
  const auto train = [&](const char* stage, std::size_t folds) {
    std::vector<Trial*> trials;
    for (PartFit& part : parts) {
      for (auto& [what, trial] : part.trials) trials.push_back(&trial);
    }
    train_trials(stage, trials, folds);
  };
  if (screen) {
    train("Trying the parts", 1);
    std::ranges::for_each(parts, drop_idle_trials);
  }
  train("Training the parts", SIZE_MAX);
  for (PartFit& part : parts) blend_and_judge(part, bar, screen);
}

std::optional<Trial> tuned_copy(const Ensemble& ensemble, const Validation& part,
                                const std::string& name) {
  const Trial& leader = ensemble.leader();
  const auto tuning =
      learner_of(leader.candidate).for_tuning(leader.candidate, part.folds[0]->train.size());
  if (!tuning) return {};
  return Trial{*tuning, part, name, leader.validated()->by_fold};
}

std::vector<PartFit> fit_routed_parts(const Ensemble& ensemble, const Correction& correction,
                                      const Routing& routing, const EffortPlan& effort) {
  const Validation& whole = ensemble.validation;
  const auto folds = whole.by_part(routing.route, routing.partition->size());
  const Validated f0 = corrected(ensemble.mixture, correction);
  std::vector<int> by_size = indices(std::ssize(folds));
  std::ranges::stable_sort(by_size, std::greater(), [&](int i) { return folds[i].fewest_rows(); });

  std::vector<PartFit> parts(folds.size());
  for (std::size_t rank = 0; const int i : by_size) {
    PartFit& part = parts[i];
    part.name = routing.partition->names()[i];
    part.validation = folds[i];
    part.f0 = part.incumbent = narrowed(f0, whole, folds[i]);
    part.correction = {correction.model};
    if (correction.model)
      part.correction.held = narrowed({{}, {}, correction.held}, whole, folds[i]).held;
    add_trials(part, ensemble, rank++ < kMostWideParts, effort);
  }
  fit_parts(parts, kOwnModel, true);
  return parts;
}

Validated with_parts(Validated f0, const Validation& validation,
                     const std::vector<PartFit>& parts) {
  for (std::size_t k = 0; k < f0.held.size(); ++k) {
    f0.held[k] = f0.held[k].clone();
    for (const PartFit& part : parts) {
      if (!part.wins) continue;
      const Rows own = positions_in(validation.folds[k]->held, part.validation.folds[k]->held);
      f0.held[k].index_copy_(0, to_indices(own), part.best->held[k]);
    }
  }
  return f0;
}

}  // namespace architope
