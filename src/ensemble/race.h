#pragma once

#include "ensemble/mixture.h"
#include "ensemble/portfolio.h"

namespace architope {

struct RaceOptions {
  EffortPlan effort;
  bool forward = false;
  int trials = 0;        ///< The most candidates to try; 0 for the whole portfolio.
  Json candidates;       ///< If a list, settings to try in place of the portfolio.
  bool settled = false;  ///< Whether `candidates` all go to the final ensemble, with no race.
  bool curves = false;
};

/// The networks for all rows: f_0, before any correction.
struct Ensemble {
  Validation validation;      ///< Only the raced fold, if the time limit left no other.
  std::vector<Trial> trials;  ///< On the raced fold.
  std::vector<Trial> members;
  Mixture mixture;

  /// The member of the largest weight.
  [[nodiscard]] const Trial& leader() const;
};

/// Races settings on the first fold, or on a sample of it, and trains the best on all folds.
Ensemble fit_ensemble(const Validation& validation, const RaceOptions& options);

}  // namespace architope
