#include "fuzz/targets.h"
#include "options/table.h"
#include "paper/plan.h"
#include "support/support.h"

namespace architope::test {
namespace {

/// Reads all that `compare` and `fit` read of a configuration before they train.
bool accepts_options(std::string_view bytes) try {
  static const Table table = pattern("oblique", 120);
  Options options;
  apply_options(parse_configuration(bytes), options);
  options.target = {"y"};
  options.trials = std::min(options.trials, 3);
  for (const Json& candidate : options.candidates) read_candidate(candidate, "candidates");
  const std::vector<ModelSpec> specs = read_model_specs(options);
  const Problem problem = prepare(table, options, {}, columns_for(specs));
  const PartitionPtr partition = fit_partition(problem.partition, problem.data, problem.train, 0);
  for (const ModelSpec& spec : specs) {
    if (!spec.fit) plan_searches(spec, problem, partition, options);
  }
  return true;
} catch (const DataError&) {
  return false;
} catch (const UsageError&) {
  return false;
}

std::vector<std::string> options_seeds() {
  return {R"({"partition": "part", "merge": "p1=p2", "loss": "quantile:0.9", "trials": 2, // note
"folds": 3, "drop": ["x3"], "group": "x2", "test-share": 0.25, "zero": "p3", "effort": "quick"})",
          R"({"partition": "x1@-0.5,0.5+part", "time": "x2", "trials": 1, "candidates": [
{"bins": 8, "waves": 4, "power": 0.5, "schedule": "linear", "loss": "huber:0.1"}]})",
          R"({"partition": "kmeans3:x1+x2", "trials": 2, "space": {"height": [5, 9], "depth": 2,
"activation": "relu"}, "models": [{"name": "a", "partitioned": true, "units": 40,
"allocation": "growth", "eta": 0.5, "delta": 1.2}, {"name": "b", "fit": true}]})",
          R"({"partition": {"boxes": [{"name": "low", "ranges": {"x1": [null, 0]}}]}, "trials": 2,
"models": [{"name": "c", "partitioned": true, "parts": {"low": {"family": "conv", "s": [2, 3]}},
"space": {"features": [{"kind": "sphere", "columns": ["x1", "x2"]}], "rate": [0.1, 0.01]}}]})"};
}

}  // namespace

const FuzzTarget kOptionsTarget = {"options", accepts_options, options_seeds};

}  // namespace architope::test
