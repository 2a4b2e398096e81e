#include "paper/grid_search.h"

#include <set>

namespace architope {
namespace {

/// The best runs go to `part` / 32 of their epochs, on up to `folds` folds. They are as many as
/// make up `share` of the search's whole cost: a share of their number would leave the saving to
/// chance, since the best runs tend to be the largest.
struct Rung {
  double share;
  int part, folds;
};
constexpr int kAllFolds = 1000;
const std::vector<Rung> kExhaustive = {{1, 32, kAllFolds}};
// With four folds these add up to 9% of an exhaustive search. No rung before the last drops more
// than half: early errors favour high rates, and an eventual winner is often in mid-field.
const std::vector<Rung> kRacing = {
    {1, 2, 1}, {0.5, 4, 1}, {0.25, 16, 1}, {0.125, 32, 1}, {0.04, 32, kAllFolds}};
constexpr std::size_t kFewestFinalists = 3;

struct GridTrial {
  Candidate longest;
  std::map<std::size_t, int> trials;  ///< Epochs, by index among the search's candidates.
  std::set<int> checkpoints;
  std::vector<Outcome> folds;
  double cost = 0;

  [[nodiscard]] int epoch_at(int part) const { return (longest.epochs * part + 31) / 32; }

  /// Of its best trial, the mean of the latest two errors: at a constant rate, one is mostly luck.
  [[nodiscard]] double score() const {
    const auto& errors = folds[0].errors;
    double best = INFINITY;
    for (const auto& [index, epochs] : trials) {
      if (errors.empty() || (folds[0].diverged && !errors.contains(epochs))) continue;
      const auto last = std::prev(errors.upper_bound(epochs));
      best = std::min(best,
                      (last->second + std::prev(last, last == errors.begin() ? 0 : 1)->second) / 2);
    }
    return best;
  }
};

/// Keeps the best runs that `budget` pays for, passing over any that would exceed it.
void keep_best(std::vector<GridTrial*>& runs, double budget) {
  std::ranges::stable_sort(runs, {}, &GridTrial::score);
  std::vector<GridTrial*> kept;
  for (GridTrial* run : runs) {
    if (kept.size() >= kFewestFinalists && run->cost > budget) continue;
    budget -= run->cost;
    kept.push_back(run);
  }
  runs = std::move(kept);
}

std::vector<GridTrial> share_runs(const Search& search, const Dataset& data) {
  std::map<std::string, std::size_t> index;
  std::vector<GridTrial> runs;
  if (search.candidates.size() == 1 || search.folds.empty()) return runs;
  for (std::size_t i = 0; i < search.candidates.size(); ++i) {
    const Candidate& candidate = search.candidates[i];
    Json identity = candidate;
    if (learner_of(candidate).passes_shorter_runs(candidate)) identity.erase("epochs");
    const auto [entry, fresh] = index.emplace(identity.dump(), runs.size());
    if (fresh) runs.push_back({candidate, {}, {}, std::vector<Outcome>(search.folds.size())});
    GridTrial& run = runs[entry->second];
    run.trials[i] = candidate.epochs;
    run.checkpoints.insert(candidate.epochs);
    run.longest.epochs = *run.checkpoints.rbegin();
  }
  for (GridTrial& run : runs) {
    run.cost = cost_of(run.longest, search.rows.size(), data);
    for (const int part : {1, 2, 3, 4, 6, 8, 12, 14, 16, 20, 24, 28, 30}) {
      run.checkpoints.insert(run.epoch_at(part));
    }
  }
  return runs;
}

GridResult trial_of(const GridTrial& run, const Candidate& candidate) {
  const int epochs = candidate.epochs;
  GridResult trial{candidate, "complete", 0, 0, std::min(epochs, run.folds[0].epoch)};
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
      const auto best = std::ranges::min_element(result.trials, {}, [](const GridResult& trial) {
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
  std::vector<std::vector<GridTrial>> runs;
  std::vector<std::vector<GridTrial*>> alive(searches.size());
  std::vector<double> costs(searches.size());
  runs.reserve(searches.size());
  for (std::size_t s = 0; s < searches.size(); ++s) {
    for (GridTrial& run : runs.emplace_back(share_runs(searches[s], objective.data()))) {
      alive[s].push_back(&run);
      costs[s] += run.cost;
    }
  }
  const auto& rungs = racing ? kRacing : kExhaustive;
  for (std::size_t r = 0; r < rungs.size(); ++r) {
    const Rung& rung = rungs[r];
    std::vector<Job> jobs;
    std::vector<std::pair<std::size_t, Outcome*>> owners;
    for (std::size_t s = 0; s < searches.size(); ++s) {
      if (rung.share < 1) keep_best(alive[s], rung.share * costs[s]);
      for (GridTrial* run : alive[s]) {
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
    if (const auto leader = searches[s].follows) results[s].trials = results.at(*leader).trials;
    for (const GridTrial& run : runs[s]) {
      for (const auto& [i, epochs] : run.trials) {
        results[s].trials[i] = trial_of(run, searches[s].candidates[i]);
      }
    }
  }
  train_winners(runner, objective, searches, seed, results);
  return results;
}

}  // namespace architope
