#pragma once

#include "paper/grid_search.h"
#include "problem/problem.h"

namespace architope {

/// One row of the comparison, as the configuration states it.
struct ModelSpec {
  std::string name, path;
  bool partitioned = false;
  bool fit = false;  ///< Whether it is the model that `fit` makes.
  Json space;        ///< Over that of the whole configuration.
  Json parts;        ///< Further settings, by part.
  int units = 0;     ///< If positive, the heights of all parts together; -1 for one a training row.
  std::string allocation = "sqrt";
  double eta = 0.5, delta = 1.1;
};

/// Those of `options.models`, or else the paper's three and `fit`'s.
std::vector<ModelSpec> read_model_specs(const Options& options);

/// The columns that their stated features need.
ProblemOptions columns_for(const std::vector<ModelSpec>& specs);

/// One model's searches: one for each part that has rows enough, or one for all rows.
struct Plan {
  PartitionPtr partition;
  std::vector<Search> searches;
  std::vector<int> parts;  ///< The part of each search; -1 for all rows.
  Rows outside;            ///< The rows that are left to f_0.
};

Plan plan_searches(const ModelSpec& spec, const Problem& problem, const PartitionPtr& partition,
                   const Options& options);

}  // namespace architope
