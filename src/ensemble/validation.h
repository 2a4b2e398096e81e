#pragma once

#include "ensemble/referee.h"
#include "jobs/runner.h"

namespace architope {

/// Folds on which candidates are trained and judged. Settings are chosen on the first, so the
/// others can say how good the choice is.
///
/// The models that are kept are then trained on all the rows. Those of the folds are not kept,
/// since the difference between two of them would show the rows that only one had seen.
struct Validation {
  Runner* runner = nullptr;
  const Objective* objective = nullptr;
  Folds folds;  ///< Their rows rise.
  std::uint64_t seed = 0;
  std::vector<std::string> columns;  ///< Those that matter, for candidates that name none.
  Referee* referee = nullptr;
  FoldPtr whole;  ///< Trains on all the rows, and holds none out.

  [[nodiscard]] const Dataset& data() const { return objective->data(); }
  /// The held-out rows of the folds from `first` on, one fold after another.
  [[nodiscard]] Rows held(std::size_t first = 0) const;
  /// The first fold that was not used to choose settings, or 0 if there is none.
  [[nodiscard]] std::size_t first_unraced() const;
  /// The rows of the smallest training set.
  [[nodiscard]] std::size_t fewest_rows() const;
  /// The same with other folds.
  [[nodiscard]] Validation on(Folds others) const;
  /// The same folds, divided by `route`, which gives each row of the table a part or -1.
  [[nodiscard]] std::vector<Validation> by_part(const std::vector<int>& route, int parts) const;
};

/// A model, with what its like predicts for rows that they did not train on.
struct Validated {
  ModulePtr model;
  std::vector<ModulePtr> by_fold;  ///< Models that never saw the fold's held-out rows.
  std::vector<Tensor> held;        ///< By fold: float64 [held-out rows, scores].

  /// In the order of `Validation::held`.
  [[nodiscard]] Tensor all_held(std::size_t first = 0) const;
};

/// A module that no fold trains.
Validated as_it_is(const ModulePtr& module, const Validation& validation);

/// `validated` on the rows of `part`, whose folds are subsets of those of `whole`.
Validated narrowed(const Validated& validated, const Validation& whole, const Validation& part);

/// The loss of each row of `validation.held(first)`.
std::vector<double> held_losses(const Validated& validated, const Validation& validation,
                                std::size_t first = 0);
double held_error(const Validated& validated, const Validation& validation, std::size_t first = 0);

/// One candidate on its way through the folds.
struct Trial {
  Candidate candidate;
  Validation validation;
  std::string role;               ///< Enters the seeds.
  const Trial* tunes = nullptr;   ///< If set, its models are where training starts.
  bool optional = true;           ///< Whether the time limit may cost it.
  bool stops_early = false;       ///< Whether the first fold settles its epochs.
  int copies = 0;                 ///< How many models to train on all rows.
  std::vector<Outcome> outcomes;  ///< By fold.
  std::vector<ModulePtr> finals;  ///< Those of the copies that came out well.

  /// On the first fold; infinite if that diverged or has not run.
  [[nodiscard]] double error() const;
  /// Empty unless every fold has run to its end. With no `finals`, the first fold's model stands
  /// in.
  [[nodiscard]] std::optional<Validated> validated() const;
};

/// Runs, as one round, those of each trial's first `folds` folds that have not run yet.
void train_trials(const std::string& stage, const std::vector<Trial*>& trials,
                  std::size_t folds = SIZE_MAX);

/// Trains the trials' copies on all rows, as one round.
void finish_trials(const std::string& stage, const std::vector<Trial*>& trials);

std::vector<Trial*> each_of(std::vector<Trial>& trials);

}  // namespace architope
