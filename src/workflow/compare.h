#pragma once

#include "workflow/contenders.h"

namespace architope {

/// A contender's model, with the searches that made it.
struct Entrant {
  ComparedModel result;
  Plan plan;
  std::vector<SearchResult> searches;
  Tensor test_predictions;
};

/// Writes the models, results.json, trials.csv and report.html into `options.out`.
void write_comparison(const std::vector<Entrant>& entrants, const Problem& problem,
                      const Options& options, const Runner& runner);

/// Trains the winners again, to write their training loss and time by epoch: the paper's Figure 1.
void write_curves(const std::vector<Entrant>& entrants, const Objective& objective,
                  const Options& options, Runner& runner);

}  // namespace architope
