#include "ensemble/race.h"

#include "base/message.h"
#include "ensemble/influence.h"
#include "learn/pairing.h"

namespace architope {
namespace {

constexpr std::size_t kMostRacedRows = 45'000, kFewestColumnsToSift = 8;
/// How much shorter the runs of the first round are.
constexpr double kHeatFactor = 3;

bool is_tunable(const Candidate& candidate) {
  return learner_of(candidate).for_tuning(candidate, 1).has_value();
}

/// What candidates may cost on some rows, in runs of the usual network.
class Budget {
 public:
  Budget(const Validation& validation, std::size_t rows, double least_seconds)
      : data_(validation.data()), rows_(rows) {
    Candidate usual = usual_candidate(validation.objective->task(), rows);
    usual.columns = validation.columns;
    unit_ = std::max(cost_of(usual, rows, data_), least_seconds);
  }
  [[nodiscard]] double cost(const Candidate& candidate) const {
    return cost_of(candidate, rows_, data_) / unit_;
  }

  /// The places of those `candidates` that `runs` pay for, taken in order. There is at least one.
  [[nodiscard]] std::vector<int> affordable(const std::vector<Candidate>& candidates,
                                            double runs) const {
    std::vector<int> kept;
    for (int i = 0; i < candidates.size(); ++i) {
      const double own = cost(candidates[i]);
      if (own > runs && !kept.empty()) continue;
      runs -= own;
      kept.push_back(i);
    }
    return kept;
  }

 private:
  const Dataset& data_;
  std::size_t rows_;
  double unit_ = 0;
};

template <class T>
std::vector<T> picked(const std::vector<T>& all, const std::vector<int>& places) {
  std::vector<T> some;
  some.reserve(places.size());
  for (const int i : places) some.push_back(all[i]);
  return some;
}

std::vector<Trial> run_heat(const std::string& stage, const std::vector<Candidate>& candidates,
                            const Validation& track) {
  std::vector<Trial> trials;
  for (const Candidate& candidate : candidates) {
    const bool stops = learner_of(candidate).passes_shorter_runs(candidate);
    trials.push_back({candidate, track, "f_0", nullptr, !trials.empty(), stops});
  }
  train_trials(stage, each_of(trials));
  return trials;
}

/// The places of the trials that ran: first those that do well together, then the others by error.
/// The best network is among the first, since parts and borders are found with it.
std::vector<int> ranking(const std::vector<Trial>& trials) {
  std::vector<int> by_error = those_where(indices(std::ssize(trials)),
                                          [&](int i) { return std::isfinite(trials[i].error()); });
  if (by_error.empty()) return {};
  std::ranges::stable_sort(by_error, {}, [&](int i) { return trials[i].error(); });
  std::vector<Tensor> predictions;
  predictions.reserve(by_error.size());
  for (const int i : by_error) predictions.push_back(trials[i].outcomes[0].predictions);
  const Validation& track = trials[0].validation;
  std::vector<int> wanted = picked(by_error,
                                   greedy_order(*track.objective, predictions, track.held(), 16)),
                   order;
  const auto network =
      std::ranges::find_if(by_error, [&](int i) { return is_tunable(trials[i].candidate); });
  if (network != by_error.end()) wanted.insert(wanted.begin() + 1, *network);
  wanted.insert(wanted.end(), by_error.begin(), by_error.end());
  for (const int i : wanted) {
    if (std::ranges::count(order, i) == 0) order.push_back(i);
  }
  return order;
}

/// What every candidate reads, beyond its own settings.
struct Reading {
  std::vector<std::string> columns;
  int pairs = 0;

  [[nodiscard]] Candidate given_to(Candidate candidate) const {
    candidate.columns = columns;
    candidate.pairs = std::max(candidate.pairs, pairs);
    return candidate;
  }
};

/// A short run of a plain network, to try a reading on.
Candidate probe_candidate(const Validation& track, const RaceOptions& options) {
  const Json plain = {{{"bins", 0}, {"weight-decay", 0.2}, {"power", 0.5}}};
  const Candidate own = suited_candidates(plain, track.data(), track.folds[0]->train,
                                          track.objective->task(), options.forward)[0];
  return learner_of(own).shortened(own, 1 / std::min(options.effort.length, 0.5));
}

/// How many differences, ratios, crossed labels and numbers read as labels to add. None unless that
/// gains.
int useful_pairs(const Validation& track, const RaceOptions& options) {
  constexpr int kMostPairs = 6;
  const Candidate plain = probe_candidate(track, options);
  const int pairs = std::min(
      kMostPairs, promising_pairs({track.data(), track.folds[0]->train, plain, track.seed}));
  if (pairs == 0) return 0;
  const auto trials =
      run_heat("Pairing the columns", {plain, Reading{{}, pairs}.given_to(plain)}, track);
  const bool gains = trials[0].validated() && trials[1].validated() &&
                     track.referee->prefers(kAddPairs, std::to_string(pairs),
                                            held_losses(*trials[0].validated(), track),
                                            held_losses(*trials[1].validated(), track));
  return gains ? pairs : 0;
}

/// A network, unlike a tree, is slow to ignore the columns of a wide table that say nothing. Empty
/// unless reading only the influential ones gains.
std::vector<std::string> sifted_columns(const Validation& track, const RaceOptions& options,
                                        int pairs) {
  const Dataset& data = track.data();
  // On classes and counts a network gains from losing even columns that trees make good use of.
  if (data.inputs.size() < kFewestColumnsToSift || !track.objective->task()->traits().residual)
    return {};
  const Candidate all = Reading{{}, pairs}.given_to(probe_candidate(track, options));
  const Trial before = run_heat("Sifting the columns", {all}, track)[0];
  if (!before.validated()) return {};
  const auto ranked = influences(*before.outcomes[0].model, data, track.held());
  std::vector<Candidate> candidates;
  for (const double times : {2.0, 1.0}) {
    Candidate& fewer = candidates.emplace_back(all);
    for (const auto& [column, size] : ranked) {
      if (size > times * ranked[ranked.size() / 2].size)
        fewer.columns.push_back(data.inputs[column].name);
    }
    if (!options.effort.explores) break;
  }
  const Trial after =
      std::ranges::min(run_heat("Sifting the columns", candidates, track), {}, &Trial::error);
  const std::vector<std::string>& columns = after.candidate.columns;
  const bool gains =
      after.validated() && !columns.empty() &&
      track.referee->prefers(
          kFewerColumns, fmt::format("{} of {}", columns.size(), data.inputs.size()),
          held_losses(*before.validated(), track), held_losses(*after.validated(), track));
  return gains ? columns : std::vector<std::string>();
}

/// The portfolio's candidates that are worth a run of their full length.
std::vector<Candidate> first_round(const Validation& track, const RaceOptions& options,
                                   const Reading& reading) {
  const EffortPlan& effort = options.effort;
  const Rows& rows = track.folds[0]->train;
  const Budget budget(track, rows.size(), effort.least_seconds);
  std::vector<Candidate> full, brief;
  std::vector<Json> seen;
  for (Candidate& own : suited_candidates(stored_portfolio(*track.objective->task()), track.data(),
                                          rows, track.objective->task(), options.forward)) {
    if (full.size() ==
        (options.trials > 0 ? std::min(options.trials, effort.candidates) : effort.candidates))
      break;
    const Learner& learner = learner_of(own);
    own = learner.shortened(reading.given_to(own), 1 / effort.length);
    if (std::ranges::count(seen, Json(own)) > 0 ||
        (!full.empty() && budget.cost(own) > effort.folds_runs))
      continue;
    seen.emplace_back(own);
    full.push_back(own);
    brief.push_back(learner.shortened(own, kHeatFactor));
  }
  const std::vector<int> at_once = budget.affordable(full, effort.brief_runs + effort.full_runs);
  if (at_once.size() == full.size() || effort.brief_runs == 0) return picked(full, at_once);
  const std::vector<int> entered = budget.affordable(brief, effort.brief_runs);
  const std::vector<int> order =
      ranking(run_heat("Racing, short runs", picked(brief, entered), track));
  if (order.empty()) return picked(full, at_once);
  full = picked(full, picked(entered, order));
  return picked(full, budget.affordable(full, effort.full_runs));
}

/// The best of the `raced` trials, to go on to all folds. The winner is first.
std::vector<Trial> finalists_of(const std::vector<Trial>& raced, const Validation& validation,
                                const RaceOptions& options) {
  const Fold &sample = *raced[0].validation.folds[0], &fold = *validation.folds[0];
  const bool sampled = sample.train != fold.train || sample.held != fold.held;
  std::vector<Trial> trials = picked(raced, ranking(raced));
  if (trials.empty()) throw DataError("Every candidate diverged. Lower the rates.");
  std::vector<Candidate> candidates;
  for (Trial& trial : trials) {
    trial.validation = validation;
    trial.optional = true;
    if (sampled) {
      // More rows bear a longer run, and the first fold will say how long.
      if (trial.stops_early) trial.candidate.epochs *= 3;
      trial.candidate = resized(trial.candidate, sample.train.size(), fold.train.size());
      trial.outcomes.clear();
    }
    candidates.push_back(trial.candidate);
  }
  const Budget budget(validation, fold.train.size(), options.effort.least_seconds);
  trials = picked(trials, budget.affordable(candidates, options.effort.folds_runs));
  trials.resize(std::min<std::size_t>(trials.size(), options.effort.finalists));
  return trials;
}

std::vector<Validated> validated_members(const std::vector<Trial>& members) {
  std::vector<Validated> validated;
  validated.reserve(members.size());
  for (const Trial& member : members) validated.push_back(*member.validated());
  return validated;
}

/// The straight model serves alone unless the blend is better beyond noise: it is exact on a
/// straight law, and goes on past the data, where a little weight on trees would bend it. Classes
/// need neither.
void prefer_straight(Mixture& mixture, const std::vector<Trial>& members, std::size_t straight) {
  const Validation& validation = members[straight].validation;
  const Validated plain = *members[straight].validated();
  if (validation.referee->prefers(kBlend, members[0].role, held_losses(plain, validation),
                                  held_losses(mixture, validation)))
    return;
  mixture = {plain, std::vector<double>(members.size())};
  mixture.weights[straight] = 1;
}

}  // namespace

std::vector<const Trial*> Ensemble::heaviest(std::size_t most) const {
  std::vector<int> order =
      those_where(indices(std::ssize(members)), [&](int i) { return mixture.weights[i] > 0; });
  std::ranges::stable_sort(order, std::greater(), [&](int i) { return mixture.weights[i]; });
  std::vector<const Trial*> chosen;
  for (std::size_t i = 0; i < std::min(most, order.size()); ++i)
    chosen.push_back(&members[order[i]]);
  return chosen;
}

const Trial& Ensemble::leader() const { return *heaviest(1)[0]; }

const Trial* Ensemble::tunable() const {
  const Trial* best = nullptr;
  for (const Trial& member : members) {
    if (is_tunable(member.candidate) && (best == nullptr || member.error() < best->error()))
      best = &member;
  }
  return best;
}

Mixture finished_mixture(std::vector<Trial>& members, int models) {
  Mixture mixture = mix(validated_members(members), members[0].validation);
  const auto straight = std::ranges::find(members, "straight", &Trial::role);
  const bool classes = !members[0].candidate.loss->classes().empty();
  if (straight != members.end() && members.size() > 1 && !classes)
    prefer_straight(mixture, members, straight - members.begin());
  for (std::size_t i = 0; i < members.size(); ++i)
    allot_copies(members[i], mixture.weights[i], models);
  finish_trials("Training on all rows", each_of(members));
  mixture.model = blend_of(validated_members(members), mixture.weights);
  return mixture;
}

Ensemble fit_ensemble(const Validation& given, const RaceOptions& options) {
  Ensemble ensemble{given};
  Validation& validation = ensemble.validation;
  std::vector<Trial>& members = ensemble.members;
  const Fold& fold = *validation.folds[0];
  const TaskPtr& task = validation.objective->task();
  Validation track = validation.on({std::make_shared<Fold>(Fold{
      sample_rows(fold.train, kMostRacedRows, 1), sample_rows(fold.held, kMostRacedRows / 2, 2)})});
  std::vector<Candidate> candidates;
  Reading reading;
  if (options.candidates.is_null()) {
    reading.pairs = useful_pairs(track, options);
    validation.columns = track.columns = reading.columns =
        sifted_columns(track, options, reading.pairs);
    candidates = first_round(track, options, reading);
  } else {
    candidates =
        stated_candidates(options.candidates, task, track.folds[0]->train.size(), options.forward);
    if (options.trials > 0 && !options.settled)
      candidates.resize(std::min<std::size_t>(candidates.size(), options.trials));
  }
  std::vector<Trial> raced;
  if (options.settled) {
    for (const Candidate& candidate : candidates)
      members.push_back({candidate, validation, "f_0", nullptr, !members.empty()});
  } else {
    raced = run_heat("Racing", candidates, track);
    members = finalists_of(raced, validation, options);
  }
  const Candidate straight = reading.given_to(straight_candidate(task, options.forward));
  const Budget budget(validation, fold.train.size(), options.effort.least_seconds);
  if (options.candidates.is_null() && budget.cost(straight) <= options.effort.folds_runs) {
    members.push_back({straight, validation, "straight"});
  }
  if (std::ranges::any_of(
          members, [](const Trial& own) { return own.stops_early && own.outcomes.empty(); })) {
    train_trials("Training the best", each_of(members), 1);
  }
  train_trials("Training the best", each_of(members));
  std::erase_if(members, [](const Trial& trial) { return !trial.validated(); });
  if (members.empty() && options.settled)
    throw DataError(message("The stored settings diverged on these rows. Fit without --like."));
  if (members.empty()) {
    members = {raced[ranking(raced)[0]]};
    validation = track;
  }
  // Past the time limit a fold's model can stand in, but forward in time it lacks the latest rows.
  for (Trial& member : members) member.optional = !options.forward;
  ensemble.mixture = finished_mixture(members, options.effort.models);
  if (!options.candidates.is_null()) validation.columns = ensemble.leader().candidate.columns;
  return ensemble;
}

}  // namespace architope
