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

  // Of learned borders alone:
  std::vector<int> sides;  ///< The part whose law each row follows, and which trains on it.
  std::vector<PartitionPtr> by_fold;  ///< Drawn without the fold's held-out rows.
};

Routing route_rows(PartitionPtr partition, const Dataset& data);

/// One part on its way to a model, in `fit` or in `refit`.
struct PartFit {
  std::string name;
  Validation validation;  ///< Holds out the rows that judge: the trials' own, or some of them.
  Validated incumbent;    ///< What serves the part now.
  /// Finished models that a new one may be blended with, each with what it is, in words.
  std::vector<std::pair<std::string, Validated>> ready;
  /// The incumbent's loss counts as no less, where it may have trained on the judging rows.
  double least_error = 0;
  Correction correction;                              ///< That a new model may take.
  std::vector<std::pair<std::string, Trial>> trials;  ///< Likewise.

  std::optional<Mixture> best;  ///< The best blend; empty if nothing could be trained.
  bool wins = false;            ///< Whether that is to replace the incumbent.
  std::string uses;             ///< `best`, in words.
};

/// Trains each part's trials, blends them, and sets the blend against the incumbent. With `screen`,
/// trials that add nothing on the first fold go no further, and none does unless together they save
/// that much loss there. A winning blend gets about `models` new models.
void fit_parts(std::vector<PartFit>& parts, const Bar& bar, std::optional<double> screen,
               int models);

/// Whether the task's scores stand for values of the target, as they do not for classes.
inline bool has_values(const Task& task) {
  return task.traits().residual || task.traits().logarithmic;
}

/// The task's scores that predict `values`, float64 [rows, targets].
Tensor scores_for(const Tensor& values, const Validation& validation);

/// Gives the part a model that no fold trains, with no contest.
void impose(PartFit& part, const ModulePtr& model, std::string uses);

/// The best network, if there is one, to be trained further on the rows of `part`.
std::optional<Trial> tuned_copy(const Ensemble& ensemble, const Validation& part,
                                const std::string& name);

/// For each part, the best blend of f_0, its members, a tuned copy and models of its own. None wins
/// if the first fold promises less than `least_gain`, as a share of the loss.
std::vector<PartFit> fit_routed_parts(const Ensemble& ensemble, const Correction& correction,
                                      const Routing& routing, const EffortPlan& effort,
                                      double least_gain = 0);

/// The winning blend of a part, for dates beyond the known ones. `forecast` stands in for the
/// members that only fill in between those, unless the others beat f_0 alone.
ModulePtr part_beyond(PartFit& part, const ModulePtr& forecast);

/// The held-out predictions of `f0`, with those of each winning part in its place.
Validated with_parts(Validated f0, const Validation& validation, const std::vector<PartFit>& parts,
                     const Routing& routing);

}  // namespace architope
