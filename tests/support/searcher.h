#pragma once

#include <atomic>

#include "paper/grid_search.h"
#include "support/support.h"
#include "support/wave.h"

namespace architope::test {

/// Threads that count the jobs which they really run.
struct CountingExecutor : Executor {
  explicit CountingExecutor(int threads) : inner(thread_executor(threads)) {}
  std::vector<std::string> run(const Round& round) override {
    Round counted = round;
    counted.work = [&](std::size_t job) {
      ++jobs;
      return round.work(job);
    };
    return inner->run(counted);
  }
  std::shared_ptr<Executor> inner;
  std::atomic<int> jobs = 0;
};

/// Searches of a small table in three folds.
struct Searcher {
  /// Every point of `space`, a JSON object.
  SearchResult search(const std::string& space, bool racing = false) {
    const auto executor = std::make_shared<CountingExecutor>(machine.threads);
    const Context context{.journal = journal, .executor = executor};
    Runner runner(machine, context);
    const Rows rows = all_rows(data.rows());
    const Candidate base{.settings = {{"height", 16}, {"batch", 32}}, .epochs = 32};
    const Search search{"wave", sample_candidates(Json::parse(space), "space", base, 1000, 1), rows,
                        shuffled_folds(rows, 3, 2)};
    auto results =
        grid_search(runner, Objective(make_task("mae"), data, rows), {search}, racing, 3);
    jobs = executor->jobs;
    return results[0];
  }

  [[nodiscard]] Tensor predictions(const SearchResult& result) const {
    return forward_rows(*result.model, data.x);
  }

  Dataset data = wave_data(300);
  Machine machine{.threads = 1};
  std::filesystem::path journal;
  int jobs = 0;  ///< Run by the last search.
};

inline std::vector<double> errors_of(const SearchResult& result) {
  std::vector<double> errors;
  errors.reserve(result.trials.size());
  for (const GridResult& trial : result.trials) errors.push_back(trial.error);
  return errors;
}

}  // namespace architope::test
