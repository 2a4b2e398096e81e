#pragma once

#include "ensemble/mixture.h"
#include "ensemble/portfolio.h"

namespace architope {

struct RaceOptions {
  EffortPlan effort;
  bool forward = false;
  int trials = 0;        ///< The most candidates to try; 0 for as many as the effort says.
  Json candidates;       ///< If a list, settings to try in place of the portfolio.
  bool settled = false;  ///< Whether `candidates` all go to the final ensemble, with no race.
};

/// The models for all rows: f_0, before any correction.
struct Ensemble {
  Validation validation;       ///< Only the raced fold, if the time limit left no other.
  std::vector<Trial> members;  ///< On all folds. Some may have no weight.
  Mixture mixture;

  /// The member of the largest weight.
  [[nodiscard]] const Trial& leader() const;
  /// The members that have weight, the heaviest first.
  [[nodiscard]] std::vector<const Trial*> heaviest(std::size_t most) const;
  /// The best member that can be tuned further, which is a network; or null.
  [[nodiscard]] const Trial* tunable() const;
};

/// Races candidates by successive halving on the first fold, or on a sample of it. The survivors
/// are trained on all folds and blended.
Ensemble fit_ensemble(const Validation& validation, const RaceOptions& options);

/// Blends `members`, which have run on all folds, and trains `models` copies of them on all rows.
Mixture finished_mixture(std::vector<Trial>& members, int models);

}  // namespace architope
