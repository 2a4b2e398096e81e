#pragma once

#include "ensemble/correction.h"
#include "ensemble/race.h"

namespace architope {

/// Parts with fewer training rows than this, in any fold, are left to f_0.
inline constexpr std::size_t kFewestPartRows = 60;

/// A partition, and the part of each row of the table as validation must take it: for a learned
/// partition, from a router that did not see the row.
struct Routing {
  PartitionPtr partition;
  std::vector<int> route;  ///< -1 for rows in no part.
};

Routing route_rows(PartitionPtr partition, const Dataset& data);

/// One part on its way to a model, in `fit` or in `refit`.
struct PartFit {
  std::string name;
  Validation validation;  ///< Holds out the rows that judge: the trials' own, or some of them.
  Validated incumbent;    ///< What serves the part now.
  std::optional<Validated> f0;                        ///< If a new model may be blended with it.
  Correction correction;                              ///< That a new model may take.
  std::vector<std::pair<std::string, Trial>> trials;  ///< Each with what it is, in words.

  std::optional<Validated> best;  ///< The best blend; empty if nothing could be trained.
  bool wins = false;              ///< Whether that is to replace the incumbent.
  std::string uses;               ///< `best`, in words.
};

/// Trains each part's trials, blends them, and sets the blend against the incumbent. With `screen`,
/// trials that add nothing on the first fold go no further.
void fit_parts(std::vector<PartFit>& parts, const Bar& bar, bool screen);

/// The leader's models, to be trained further on the rows of `part`, if its learner can do that.
std::optional<Trial> tuned_copy(const Ensemble& ensemble, const Validation& part,
                                const std::string& name);

/// For each part, the best of f_0, a tuned copy, models of its own, and their blends.
std::vector<PartFit> fit_routed_parts(const Ensemble& ensemble, const Correction& correction,
                                      const Routing& routing, const EffortPlan& effort);

/// The held-out predictions of `f0`, with those of each winning part in its place.
Validated with_parts(Validated f0, const Validation& validation, const std::vector<PartFit>& parts);

}  // namespace architope
