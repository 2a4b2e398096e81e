#include "ensemble/race.h"

#include "base/message.h"
#include "ensemble/influence.h"

namespace architope {
namespace {

constexpr std::size_t kMostRacedRows = 45'000, kFewestColumnsToSift = 8;
/// A move is kept if it lowers the error by this share; less is mostly the luck of the seed.
constexpr double kLeastGain = 0.003;

class Race {
 public:
  Race(Validation track, const RaceOptions& options)
      : track_(std::move(track)), options_(options) {}

  /// The errors of `candidates`. Those that have run already do not run again.
  std::vector<double> run(const std::string& stage, const std::vector<Candidate>& candidates) {
    for (const Candidate& candidate : candidates) {
      const bool full = options_.trials > 0 && trials.size() >= options_.trials;
      if (find(candidate) != nullptr || full) continue;
      places_.emplace(Json(candidate), trials.size());
      trials.push_back({candidate, track_, "f_0", {}, !trials.empty(), options_.curves});
    }
    train_trials(stage, trials);
    std::vector<double> errors;
    for (const Candidate& candidate : candidates) {
      const Trial* entry = find(candidate);
      errors.push_back(entry != nullptr ? entry->error() : INFINITY);
    }
    return errors;
  }

  /// Each round tries its moves one at a time, and the next starts from all that gained.
  void climb(const Portfolio& portfolio) {
    Candidate best = portfolio.first();
    for (int round = 0; round < options_.effort.rounds; ++round) {
      const std::vector<Move> moves = portfolio.moves(round, best);
      std::vector<Candidate> candidates = {best};
      for (const Move& move : moves) candidates.push_back(read_candidate(move.settings, "", best));
      const std::vector<double> errors =
          run(fmt::format("Racing, round {} of {}", round + 1, options_.effort.rounds), candidates);
      std::map<std::string, std::size_t> gains;
      for (std::size_t i = 0; i < moves.size(); ++i) {
        if (!(errors[i + 1] < errors[0] * (1 - kLeastGain))) continue;
        std::size_t& kept = gains.emplace(moves[i].name, i).first->second;
        if (errors[i + 1] < errors[kept + 1]) kept = i;
      }
      for (const auto& [name, i] : gains) best = read_candidate(moves[i].settings, "", best);
      if (round == 0) best = with_fewer_columns(best);
    }
  }

  /// A network, unlike a tree, is slow to ignore the columns of a wide table that say nothing.
  Candidate with_fewer_columns(const Candidate& all) {
    const Dataset& data = track_.data();
    if (data.inputs.size() < kFewestColumnsToSift || !std::isfinite(run("Racing", {all})[0]))
      return all;
    const auto ranked = influences(*find(all)->outcomes[0].model, data, track_.held());
    std::vector<Candidate> candidates = {all};
    for (const double times : {2.0, 1.0}) {
      Candidate fewer = all;
      for (const auto& [column, size] : ranked) {
        if (size > times * ranked[ranked.size() / 2].size)
          fewer.columns.push_back(data.inputs[column].name);
      }
      candidates.push_back(fewer);
      if (!options_.effort.explores) break;
    }
    std::vector<double> errors = run("Racing with fewer columns", candidates);
    // Dropping columns on a small sample's word is a risk, so it must gain clearly.
    errors[0] *= 0.97;
    return candidates[std::ranges::min_element(errors) - errors.begin()];
  }

  /// Up to `count` trials that do well together, the weightiest first.
  [[nodiscard]] std::vector<const Trial*> finalists(int count) const {
    std::vector<const Trial*> ranked;
    for (const Trial& trial : trials) {
      if (std::isfinite(trial.error())) ranked.push_back(&trial);
    }
    if (ranked.empty()) throw DataError("Every candidate diverged. Lower the rates.");
    std::ranges::stable_sort(ranked, {}, &Trial::error);
    std::vector<Tensor> predictions;
    predictions.reserve(ranked.size());
    for (const Trial* trial : ranked) predictions.push_back(trial->outcomes[0].predictions);
    std::vector<const Trial*> chosen;
    for (int steps = 1; steps <= 2 * count && chosen.size() < count; ++steps) {
      const auto weights = greedy_weights(*track_.objective, predictions, track_.held(), steps);
      for (std::size_t i = 0; i < ranked.size() && chosen.size() < count; ++i) {
        if (weights[i] > 0 && std::ranges::count(chosen, ranked[i]) == 0)
          chosen.push_back(ranked[i]);
      }
    }
    return chosen;
  }

  std::vector<Trial> trials;

 private:
  [[nodiscard]] const Trial* find(const Candidate& candidate) const {
    const auto found = places_.find(Json(candidate));
    return found == places_.end() ? nullptr : &trials[found->second];
  }

  std::map<Json, std::size_t> places_;  ///< In `trials`, by candidate.
  Validation track_;
  const RaceOptions& options_;
};

std::vector<Candidate> stated_candidates(const Json& list, const Candidate& base) {
  if (!list.is_array() || list.empty()) {
    throw UsageError("candidates must be a list of one or more objects of settings.");
  }
  std::vector<Candidate> candidates;
  for (const Json& settings : list) {
    const std::string path = fmt::format("candidates[{}]", candidates.size());
    candidates.push_back(sample_candidates(settings, path, base, 1, 0).at(0));
  }
  return candidates;
}

}  // namespace

const Trial& Ensemble::leader() const {
  return members[std::ranges::max_element(mixture.weights) - mixture.weights.begin()];
}

Ensemble fit_ensemble(const Validation& validation, const RaceOptions& options) {
  const Fold& whole = *validation.folds[0];
  const auto fold = std::make_shared<Fold>(Fold{sample_rows(whole.train, kMostRacedRows, 1),
                                                sample_rows(whole.held, kMostRacedRows / 2, 2)});
  const bool sampled = fold->train != whole.train || fold->held != whole.held;
  const Portfolio portfolio(validation.data(), fold->train, validation.objective->task(),
                            options.effort, options.forward);
  const Validation track{validation.runner, validation.objective, {fold}, validation.seed, {},
                         validation.referee};
  Race race(track, options);
  std::vector<Trial> finalists;
  const Trial* winner = nullptr;
  if (options.settled) {
    for (const Candidate& candidate : stated_candidates(options.candidates, portfolio.first())) {
      finalists.push_back({candidate, validation, "f_0", {}, !finalists.empty()});
    }
  } else {
    const bool stated = !options.candidates.is_null();
    if (stated) race.run("Racing", stated_candidates(options.candidates, portfolio.first()));
    if (!stated) race.climb(portfolio);
    for (const Trial* trial : race.finalists(portfolio.finalists())) {
      if (winner == nullptr) winner = trial;
      Trial& entry = finalists.emplace_back(trial->candidate, validation, trial->role);
      // A network from the race could stand in, but forward in time it lacks the latest rows.
      entry.optional = !options.forward || trial != winner;
      if (sampled)
        entry.candidate = resized(entry.candidate, fold->train.size(), whole.train.size());
      if (!stated) entry.candidate.epochs *= options.effort.stretch;
      if (!sampled && entry.candidate.epochs == trial->candidate.epochs) {
        entry.outcomes = trial->outcomes;
      }
    }
  }
  train_trials("Training the best", finalists);
  std::erase_if(finalists, [](const Trial& entry) { return !entry.validated(); });
  if (finalists.empty() && winner == nullptr)
    throw DataError(message("The stored settings diverged on these rows. Fit without --like."));
  if (finalists.empty()) finalists.push_back(*winner);

  std::vector<Validated> members;
  members.reserve(finalists.size());
  for (const Trial& entry : finalists) members.push_back(*entry.validated());
  const Validation& used = finalists[0].validation;
  Ensemble ensemble{used, std::move(race.trials), finalists, mix(members, used)};
  ensemble.validation.columns = ensemble.leader().candidate.columns;
  return ensemble;
}

}  // namespace architope
