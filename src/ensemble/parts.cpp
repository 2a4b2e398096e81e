#include "ensemble/parts.h"

#include "partition/gate.h"

namespace architope {
namespace {

/// Beyond this many parts, the smaller ones try the narrow network alone.
constexpr std::size_t kMostWideParts = 48;

/// Offers the value that most of the part's rows have, if there is one. Returns whether all do.
bool offer_constant(PartFit& part) {
  const Validation& folds = part.validation;
  const Task& task = *folds.objective->task();
  if (!has_values(task) || folds.data().y.size(1) > task.width(1)) return false;
  const std::vector<double> y = column_at(folds.data().y, 0, folds.whole->train);
  const double value = Distribution(y).quantile(0.5);
  const std::size_t count = std::ranges::count(y, value);
  if (2 * count <= y.size()) return false;
  const ModulePtr model =
      constant(to_vector<double>(scores_for(at::full({1, 1}, value, at::kDouble), folds)));
  const std::string uses = fmt::format("the constant {}", value);
  part.ready.emplace_back(uses, as_it_is(model, folds));
  if (count == y.size()) impose(part, model, uses);
  return part.wins;
}

/// Whether f_0 is nearly exact on most of the part's rows.
bool has_little_noise(const PartFit& part) {
  const Tensor y = take_rows(part.validation.data().y, part.validation.folds[0]->held);
  return y.sizes() == part.incumbent.held[0].sizes() &&
         ((part.incumbent.held[0] - y).abs() / y.std(0)).median().item<double>() < 0.02;
}

/// They pay within learned borders, and wherever there is little noise.
void offer_laws(PartFit& part, bool learned, const EffortPlan& effort) {
  constexpr std::size_t kMostRows = 50'000;
  const Validation& folds = part.validation;
  const TaskPtr& task = folds.objective->task();
  if (part.trials.empty() || folds.whole->train.size() > kMostRows ||
      !(learned || has_little_noise(part)))
    return;
  for (const bool skewed : {false, true}) {
    const Candidate law =
        law_candidate(task, skewed, effort.explores ? 16 : 10, effort.explores ? 120 : 50);
    if (std::isfinite(cost_of(law, folds.fewest_rows(), folds.data())))
      part.trials.emplace_back("small exact network", Trial{law, folds, part.name});
  }
}

void add_offers(PartFit& part, const Ensemble& ensemble, bool wide, const EffortPlan& effort) {
  const Validation& folds = part.validation;
  const std::size_t rows = folds.folds[0]->train.size();
  if (folds.fewest_rows() < kFewestPartRows || folds.folds[0]->held.empty()) return;
  part.ready = {{"f_0", part.incumbent}};
  if (offer_constant(part)) return;
  const Candidate& leader = ensemble.leader().candidate;
  part.trials.emplace_back(
      "smooth network", Trial{smooth_candidate(folds.objective->task(), rows), folds, part.name});
  if (!wide) return;
  for (std::size_t i = 0;
       i < ensemble.members.size() && std::ranges::max(ensemble.mixture.weights) < 1; ++i) {
    if (ensemble.mixture.weights[i] == 0) continue;
    const Validated member = narrowed(*ensemble.members[i].validated(), ensemble.validation, folds);
    part.ready.emplace_back("members of f_0", corrected(member, part.correction));
  }
  if (auto tuned = tuned_copy(ensemble, folds, part.name))
    part.trials.emplace_back("tuned copy", *tuned);
  if (!effort.explores || rows < 5 * kFewestPartRows) return;
  const Candidate own = for_part(leader, ensemble.validation.folds[0]->train.size(), rows);
  part.trials.emplace_back("own model", Trial{own, folds, part.name});
}

/// Keeps the trials that add something to the incumbent on the first fold, and returns the loss
/// that they save there.
double drop_idle_trials(PartFit& part) {
  auto& trials = part.trials;
  std::erase_if(trials, [](const auto& named) { return !std::isfinite(named.second.error()); });
  if (trials.empty()) return 0;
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
  const Tensor blended = at::stack(predictions, -1).matmul(to_tensor(weights));
  const auto losses =
      folds.objective->for_many(folds.folds[0]->held, 2)(at::stack({predictions[0], blended}));
  return losses[0] - losses[1];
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

/// What a part's blend is made of, with the trial of each member, or null if it was ready.
struct Offers {
  explicit Offers(PartFit& part) {
    const auto add = [&](const std::string& name, const Validated& member, Trial* trial) {
      names.push_back(name);
      members.push_back(member);
      trials.push_back(trial);
    };
    for (const auto& [what, member] : part.ready) add(what, member, nullptr);
    for (auto& [what, trial] : part.trials) {
      if (!trial.validated()) continue;
      const Validated plain = narrowed(*trial.validated(), trial.validation, part.validation);
      add(what, plain, &trial);
      if (part.correction.model) add(what, corrected(plain, part.correction), &trial);
    }
  }
  std::vector<std::string> names;
  std::vector<Validated> members;
  std::vector<Trial*> trials;
};

void blend_and_judge(PartFit& part, const Bar& bar, int models) {
  const Validation& folds = part.validation;
  const Offers offers(part);
  if (offers.members.empty() || part.wins) return;
  const Mixture& mixture = part.best.emplace(mix(offers.members, folds));
  part.uses = describe_mixture(offers.names, mixture.weights);
  if (offers.members.size() == 1 && mixture.model == part.incumbent.model) return;
  std::vector<double> before = held_losses(part.incumbent, folds);
  if (const double error = held_error(part.incumbent, folds); error < part.least_error) {
    for (double& loss : before)
      loss = error > 0 ? loss * part.least_error / error : part.least_error;
  }
  part.wins = folds.referee->prefers(bar, part.name, before, held_losses(mixture, folds));
  std::map<Trial*, double> weights;
  for (std::size_t i = 0; i < offers.trials.size() && part.wins; ++i) {
    if (offers.trials[i] != nullptr) weights[offers.trials[i]] += mixture.weights[i];
  }
  for (const auto& [trial, weight] : weights) allot_copies(*trial, weight, models);
}

/// The parts were judged on the rows that follow their laws. A new row has only the border to go
/// by, so this predicts again the held-out rows of fold `k` that it may send elsewhere.
void redo_near_borders(Validated& whole, const Validation& validation,
                       const std::vector<PartFit>& parts, const Routing& routing, std::size_t k) {
  const PartitionPtr& partition = routing.by_fold[k];
  std::vector<ModulePtr> networks;
  for (const std::string& name : partition->names()) {
    const auto part = std::ranges::find(parts, name, &PartFit::name);
    networks.push_back(part != parts.end() && part->wins ? part->best->by_fold[k] : nullptr);
  }
  const Rows& held = validation.folds[k]->held;
  const Tensor x = take_rows(validation.data().x, held);
  const at::NoGradGuard no_gradients;
  Tensor again = to_indices(those_where(
      indices(x.size(0)), [&](int i) { return routing.route[held[i]] != routing.sides[held[i]]; }));
  const Tensor doubtful = routes_of(*partition, x).doubtful;
  if (doubtful.defined()) again = at::cat({again, doubtful});
  const ModulePtr scores =
      hedging(std::make_shared<ArchitopeModule>(partition, whole.by_fold[k], networks),
              validation.objective->task());
  whole.held[k].index_copy_(0, again, forward_rows(*scores, x.index_select(0, again)));
}

}  // namespace

Routing route_rows(PartitionPtr partition, const Dataset& data) {
  auto route = to_vector<int>(forward_rows(*partition, data.x));
  return {std::move(partition), std::move(route)};
}

void fit_parts(std::vector<PartFit>& parts, const Bar& bar, std::optional<double> screen,
               int models) {
  const auto all_trials = [&] {
    std::vector<Trial*> trials;
    for (PartFit& part : parts) {
      for (auto& [what, trial] : part.trials) trials.push_back(&trial);
    }
    return trials;
  };
  if (screen) {
    train_trials("Trying the parts", all_trials(), 1);
    double saved = 0;
    for (PartFit& part : parts) saved += drop_idle_trials(part);
    if (*screen > 0 && saved < *screen) return;
  }
  train_trials("Training the parts", all_trials());
  for (PartFit& part : parts) blend_and_judge(part, bar, models);
  finish_trials("Training the parts on all their rows", all_trials());
  for (PartFit& part : parts) {
    if (part.wins && !part.best->weights.empty())
      part.best->model = blend_of(Offers(part).members, part.best->weights);
  }
}

Tensor scores_for(const Tensor& values, const Validation& validation) {
  const Task& task = *validation.objective->task();
  if (!task.traits().logarithmic) return values.repeat({1, task.width(1)});
  // A mean of 0 has no logarithm.
  const Tensor y = take_rows(validation.data().y, sample_rows(validation.held(), 1000, 0));
  return values.maximum(1e-9 * y.mean(0)).clamp_min(1e-30).log();
}

void impose(PartFit& part, const ModulePtr& model, std::string uses) {
  part.best = {as_it_is(model, part.validation)};
  part.wins = true;
  part.uses = std::move(uses);
}

std::optional<Trial> tuned_copy(const Ensemble& ensemble, const Validation& part,
                                const std::string& name) {
  const Trial* network = ensemble.tunable();
  if (network == nullptr) return {};
  const Candidate& own = network->candidate;
  return Trial{*learner_of(own).for_tuning(own, part.folds[0]->train.size()), part, name, network};
}

std::vector<PartFit> fit_routed_parts(const Ensemble& ensemble, const Correction& correction,
                                      const Routing& routing, const EffortPlan& effort,
                                      double least_gain) {
  const Validation& whole = ensemble.validation;
  const bool learned = !routing.sides.empty();
  const auto folds =
      whole.by_part(learned ? routing.sides : routing.route, routing.partition->size());
  const Validated f0 = corrected(ensemble.mixture, correction);
  std::vector<int> by_size = indices(std::ssize(folds));
  std::ranges::stable_sort(by_size, std::greater(), [&](int i) { return folds[i].fewest_rows(); });

  std::vector<PartFit> parts(folds.size());
  for (std::size_t rank = 0; const int i : by_size) {
    PartFit& part = parts[i];
    part.name = routing.partition->names()[i];
    part.validation = folds[i];
    part.incumbent = narrowed(f0, whole, folds[i]);
    part.correction = {correction.model};
    if (correction.model)
      part.correction.held = narrowed({{}, {}, correction.held}, whole, folds[i]).held;
    add_offers(part, ensemble, rank++ < kMostWideParts, effort);
    if (rank <= kMostWideParts) offer_laws(part, learned, effort);
  }
  const auto losses = whole.objective->losses(f0.held[0], whole.folds[0]->held);
  fit_parts(parts, kOwnModel, least_gain * std::reduce(losses.begin(), losses.end()),
            std::max(effort.models / 2, 2));
  return parts;
}

ModulePtr part_beyond(PartFit& part, const ModulePtr& forecast) {
  const Offers offers(part);
  std::vector<ModulePtr> modules;
  std::vector<double> weights;
  Tensor held;
  double share = 0;
  for (std::size_t i = 0; i < offers.trials.size(); ++i) {
    const Trial* trial = offers.trials[i];
    const double weight = part.best->weights[i];
    if (trial == nullptr || weight == 0 || fills_in_dates(trial->candidate)) continue;
    const Validated plain = narrowed(*trial->validated(), trial->validation, part.validation);
    modules.push_back(plain.model);
    weights.push_back(weight);
    held = held.defined() ? held + plain.all_held() * weight : plain.all_held() * weight;
    share += weight;
  }
  if (modules.empty()) return forecast;
  const Validation& folds = part.validation;
  const bool alone =
      folds.objective->mean(held / share, folds.held()) < held_error(part.incumbent, folds);
  return flat_blend({flat_blend(modules, weights), forecast},
                    {{alone ? 1 / share : 1, alone ? 0 : 1 - share}});
}

Validated with_parts(Validated f0, const Validation& validation, const std::vector<PartFit>& parts,
                     const Routing& routing) {
  for (std::size_t k = 0; k < f0.held.size(); ++k) {
    f0.held[k] = f0.held[k].clone();
    for (const PartFit& part : parts) {
      if (!part.wins) continue;
      const Rows own = positions_in(validation.folds[k]->held, part.validation.folds[k]->held);
      f0.held[k].index_copy_(0, to_indices(own), part.best->held[k]);
    }
    if (!routing.by_fold.empty()) redo_near_borders(f0, validation, parts, routing, k);
  }
  return f0;
}

}  // namespace architope
