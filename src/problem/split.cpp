#include "problem/split.h"

namespace architope {

void split_rows(const Table& table, const Options& options, Problem& problem) {
  const Rows rows = std::exchange(problem.train, {});
  std::vector<Rows> strata = {rows};
  Fold whole;
  if (!problem.times.empty()) {
    whole = latest_split(rows, problem.times, options.test_share);
  } else if (!problem.groups.empty()) {
    const Folds tenths = problem.folds(rows, 10, options.split_seed);
    for (const FoldPtr& tenth : tenths) {
      const bool test =
          whole.held.size() < 0.95 * options.test_share * rows.size() && tenth != tenths.back();
      Rows& side = test ? whole.held : whole.train;
      side.insert(side.end(), tenth->held.begin(), tenth->held.end());
    }
  } else {
    if (problem.partition.kind == PartitionSpec::Kind::columns) {
      const Schema schema =
          infer_schema(table, rows, {{}, {}, problem.partition.columns(), true}).schema;
      const Dataset labels{schema.inputs, encode(schema, table)};
      strata = rows_by_part(*fit_partition(problem.partition, labels, rows, 0), labels.x, rows);
    }
    std::map<std::pair<std::size_t, double>, Rows> by_class;
    const auto y = problem.data.y.accessor<double, 2>();
    const bool classes = !problem.task->classes().empty();
    for (std::size_t i = 0; i < strata.size(); ++i) {
      for (const int row : strata[i]) by_class[{i, classes ? y[row][0] : 0}].push_back(row);
    }
    for (const auto& [key, stratum] : by_class) {
      // A part's only row would otherwise always be a test row.
      const Fold fold =
          random_split(stratum, stratum.size() > 1 ? options.test_share : 0, options.split_seed);
      whole.train.insert(whole.train.end(), fold.train.begin(), fold.train.end());
      whole.held.insert(whole.held.end(), fold.held.begin(), fold.held.end());
    }
  }
  problem.train = std::move(whole.train);
  problem.test = std::move(whole.held);
  std::ranges::sort(problem.test);
}

}  // namespace architope
