#include "search/grid_search.h"

#include <set>

namespace architope {
namespace {

/// The best `share` of a search's runs go to `part` / 32 of their epochs, on up to `folds` folds.
struct Rung {
  double share;
  int part, folds;
};
constexpr int kAllFolds = 1000;
const std::vector<Rung> kExhaustive = {{1, 32, kAllFolds}};
const std::vector<Rung> kRacing = {
    {1, 2, 1}, {0.4, 6, 1}, {0.16, 16, 1}, {0.08, 32, 1}, {0.03, 32, kAllFolds}};
constexpr std::size_t kFewestFinalists = 3;

struct Run {
  Candidate longest;
  std::vector<std::size_t> trials;
  std::set<int> checkpoints;
  std::vector<Outcome> folds;

  [[nodiscard]] int epoch_at(int part) const { return (longest.training.epochs * part + 31) / 32; }

  /// The mean of the two lowest errors so far: at a constant rate, one alone is mostly luck.
  [[nodiscard]] double score() const {
    std::vector<double> errors(2, INFINITY);
    for (const auto& [epoch, error] : folds[0].errors) errors.push_back(error);
    std::ranges::sort(errors);
    return (errors[0] + errors[folds[0].errors.size() > 1 ? 1 : 0]) / 2;
  }
};

std::vector<Run> share_runs(const Search& search) {
  std::map<std::string, std::size_t> index;
  std::vector<Run> runs;
  if (search.candidates.size() == 1 || search.folds.empty()) return runs;
  for (std::size_t i = 0; i < search.candidates.size(); ++i) {
    const Candidate& candidate = search.candidates[i];
    Json identity = candidate;
    if (candidate.training.schedule == Training::Schedule::constant) identity.erase("epochs");
    const auto [entry, fresh] = index.emplace(identity.dump(), runs.size());
    if (fresh) runs.push_back({candidate, {}, {}, std::vector<Outcome>(search.folds.size())});
    Run& run = runs[entry->second];
    run.trials.push_back(i);
    run.checkpoints.insert(candidate.training.epochs);
    run.longest.training.epochs = *run.checkpoints.rbegin();
  }
  for (Run& run : runs) {
    for (const int part : {1, 2, 3, 4, 5, 6, 8, 12, 14, 16, 24, 28})
      run.checkpoints.insert(run.epoch_at(part));
  }
  return runs;
}

Trial trial_of(const Run& run, const Candidate& candidate) {
  const int epochs = candidate.training.epochs;
  Trial trial{candidate, "complete", 0, 0, std::min(epochs, run.folds[0].epoch)};
  trial.curve = {run.folds[0].errors.begin(), run.folds[0].errors.upper_bound(epochs)};
  for (const Outcome& fold : run.folds) {
    if (!fold.errors.contains(epochs) && trial.status != "diverged") {
      trial.status = fold.diverged ? "diverged" : "dropped";
    }
    if (!fold.errors.contains(trial.epochs)) continue;
    trial.error += fold.errors.at(trial.epochs);
    ++trial.folds;
  }
  trial.error = trial.status == "diverged" ? INFINITY : trial.error / trial.folds;
  return trial;
}

/// Trains each search's best trial on all its rows. One that diverges there gives way to the next.
void train_winners(Runner& runner, const Objective& objective, const std::vector<Search>& searches,
                   std::uint64_t seed, std::vector<SearchResult>& results) {
  for (bool pending = true; pending;) {
    std::vector<Job> jobs;
    std::vector<SearchResult*> owners;
    for (std::size_t s = 0; s < searches.size(); ++s) {
      SearchResult& result = results[s];
      if (result.model) continue;
      const auto best = std::ranges::min_element(result.trials, {}, [](const Trial& trial) {
        return std::tuple(trial.status == "diverged", trial.status == "dropped", trial.error);
      });
      if (best->status == "diverged") {
        throw DataError(
            fmt::format("Every candidate for {} diverged. Lower the rates.", searches[s].name));
      }
      result.winner = best - result.trials.begin();
      jobs.push_back({best->candidate, std::make_shared<Fold>(Fold{searches[s].rows}),
                      job_seed(seed, best->candidate, searches[s].name)});
      owners.push_back(&result);
    }
    pending = false;
    const auto outcomes = runner.run("Training the winners", objective, jobs);
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      owners[i]->seconds += outcomes[i].seconds;
      pending |= outcomes[i].diverged;
      if (outcomes[i].diverged) owners[i]->trials[owners[i]->winner].status = "diverged";
      if (outcomes[i].usable()) owners[i]->model = outcomes[i].model;
    }
  }
}

}  // namespace

std::vector<SearchResult> grid_search(Runner& runner, const Objective& objective,
                                      const std::vector<Search>& searches, bool racing,
                                      std::uint64_t seed) {
  std::vector<SearchResult> results(searches.size());
  std::vector<std::vector<Run>> runs;
  std::vector<std::vector<Run*>> alive(searches.size());
  runs.reserve(searches.size());
  for (std::size_t s = 0; s < searches.size(); ++s) {
    for (Run& run : runs.emplace_back(share_runs(searches[s]))) alive[s].push_back(&run);
  }
  const auto& rungs = racing ? kRacing : kExhaustive;
  for (std::size_t r = 0; r < rungs.size(); ++r) {
    const Rung& rung = rungs[r];
    std::vector<Job> jobs;
    std::vector<std::pair<std::size_t, Outcome*>> owners;
    for (std::size_t s = 0; s < searches.size(); ++s) {
      std::ranges::stable_sort(alive[s], {}, &Run::score);
      const std::size_t count = std::lround(rung.share * static_cast<double>(runs[s].size()));
      alive[s].resize(std::min(alive[s].size(), std::max(kFewestFinalists, count)));
      for (Run* run : alive[s]) {
        const int until = run->epoch_at(rung.part);
        for (int k = 0; k < std::min<int>(rung.folds, run->folds.size()); ++k) {
          Outcome& state = run->folds[k];
          if (state.diverged || state.epoch >= until) continue;
          jobs.push_back(
              {run->longest,
               searches[s].folds[k],
               job_seed(seed, run->longest, fmt::format("{} {}", searches[s].name, k)),
               {run->checkpoints.upper_bound(state.epoch), run->checkpoints.upper_bound(until)},
               state,
               rung.part == 32 ? Job::Keep::errors : Job::Keep::state});
          owners.emplace_back(s, &state);
        }
      }
    }
    auto outcomes =
        runner.run(fmt::format("Search, round {} of {}", r + 1, rungs.size()), objective, jobs);
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      const auto [s, state] = owners[i];
      results[s].seconds += outcomes[i].seconds;
      outcomes[i].errors.merge(state->errors);
      *state = std::move(outcomes[i]);
    }
  }
  for (std::size_t s = 0; s < searches.size(); ++s) {
    for (const Candidate& candidate : searches[s].candidates)
      results[s].trials.push_back({candidate, "unopposed"});
    for (const Run& run : runs[s]) {
      for (const auto i : run.trials)
        results[s].trials[i] = trial_of(run, searches[s].candidates[i]);
    }
  }
  train_winners(runner, objective, searches, seed, results);
  return results;
}

}  // namespace architope
