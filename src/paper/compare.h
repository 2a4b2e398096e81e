#pragma once

#include "paper/plan.h"

namespace architope {

/// One model of the comparison, with the searches that made it.
struct SearchedModel {
  ComparedModel result;
  Plan plan;
  std::vector<SearchResult> searches;
  Tensor test_predictions;
};

/// Writes the models, results.json, trials.csv and report.html into `options.out`.
void write_comparison(const std::vector<SearchedModel>& searched, const Problem& problem,
                      const Options& options, const Runner& runner);

/// Trains the winners again, to write their training loss and time by epoch: the paper's Figure 1.
void write_curves(const std::vector<SearchedModel>& searched, const Objective& objective,
                  const Options& options, Runner& runner);

}  // namespace architope
