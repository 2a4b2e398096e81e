#include <fmt/format.h>

#include "bench.h"
#include "ensemble/portfolio.h"
#include "jobs/job.h"
#include "problem/problem.h"
#include "table/files.h"

namespace architope::bench {

void run_trials(const std::string& configuration) {
  const Call call;
  const Options options = read_options(configuration);
  const Problem problem = prepare(read_training_table(options), options, {});
  const Folds folds = problem.folds(problem.train, 4, options.split_seed, problem.row_keys());
  const Objective objective(problem.task, problem.learned, problem.train);
  const Rows& rows = folds[0]->train;
  std::vector<Column> columns = {{{"y"}}};
  // A line for each score of each held-out row.
  const int width = problem.task->width(1);
  for (int k = 0; k < options.trials; ++k) {
    for (const double y : column_at(problem.data.y, 0, folds[k]->held))
      columns[0].values.insert(columns[0].values.end(), width, y);
  }
  const Candidate usual = usual_candidate(objective.task(), rows.size());
  const double unit = std::max(cost_of(usual, rows.size(), problem.data), 0.1);
  Json costs = Json::array();
  for (Candidate& candidate :
       suited_candidates(options.candidates, problem.data, rows, objective.task(), false)) {
    Column& column = columns.emplace_back(Column{{std::to_string(costs.size())}});
    const double cost = cost_of(candidate, rows.size(), problem.data);
    double seconds = 0;
    for (int k = 0; k < options.trials && cost < 25 * unit; ++k) {
      Job job{candidate, folds[k], job_seed(options.seed, candidate, std::to_string(k))};
      if (k == 0 && learner_of(candidate).passes_shorter_runs(candidate)) job.stop_early();
      const Outcome outcome = run_job(job, objective, {});
      if (outcome.diverged) break;
      if (k == 0) seconds = outcome.seconds;
      candidate.epochs = outcome.epoch;
      std::ranges::copy(to_vector<double>(outcome.predictions), std::back_inserter(column.values));
    }
    column.values.resize(columns[0].values.size(), NAN);
    costs.push_back({{"seconds", seconds},
                     {"epochs", candidate.epochs},
                     {"unit", unit},
                     {"width", width},
                     {"cost", cost_of(candidate, rows.size(), problem.data)}});
  }
  TableWriter writer(options.out);
  writer.write(columns);
  writer.commit();
  fmt::print("{}\n", costs.dump());
}

}  // namespace architope::bench
