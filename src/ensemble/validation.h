#pragma once

#include "ensemble/referee.h"
#include "jobs/runner.h"

namespace architope {

/// Folds on which networks are trained and judged. Settings are chosen on the first, so the others
/// can say how good the choice is. A last fold that holds nothing out makes the final model alone.
struct Validation {
  Runner* runner = nullptr;
  const Objective* objective = nullptr;
  Folds folds;  ///< Their rows rise.
  std::uint64_t seed = 0;
  std::vector<std::string> columns;  ///< Those that matter, for candidates that name none.
  Referee* referee = nullptr;

  [[nodiscard]] const Dataset& data() const { return objective->data(); }
  /// The held-out rows of the folds from `first` on, one fold after another.
  [[nodiscard]] Rows held(std::size_t first = 0) const;
  /// The first fold that was not used to choose settings, or 0 if there is none.
  [[nodiscard]] std::size_t first_unraced() const;
  /// The rows of the smallest training set.
  [[nodiscard]] std::size_t fewest_rows() const;
  /// The same folds, divided by `route`, which gives each row of the table a part or -1.
  [[nodiscard]] std::vector<Validation> by_part(const std::vector<int>& route, int parts) const;
};

/// A model, with what it predicts for rows that it did not train on.
struct Validated {
  ModulePtr model;
  std::vector<ModulePtr> by_fold;  ///< Networks that never saw the fold's held-out rows.
  std::vector<Tensor> held;        ///< By fold: float64 [held-out rows, targets].

  /// In the order of `Validation::held`.
  [[nodiscard]] Tensor all_held(std::size_t first = 0) const;
};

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
  std::string role;              ///< Enters the seeds.
  std::vector<ModulePtr> start;  ///< By fold, networks to train further; or empty.
  bool optional = true;          ///< Whether the time limit may cost it.
  bool curve = false;            ///< Whether to score the first fold along the way.
  std::vector<Outcome> outcomes;

  /// On the first fold; infinite if that diverged or has not run.
  [[nodiscard]] double error() const;
  /// Empty unless every fold has run to its end.
  [[nodiscard]] std::optional<Validated> validated() const;
};

/// Runs, as one round, those of each trial's first `folds` folds that have not run yet.
void train_trials(const std::string& stage, const std::vector<Trial*>& trials,
                  std::size_t folds = SIZE_MAX);
void train_trials(const std::string& stage, std::vector<Trial>& trials,
                  std::size_t folds = SIZE_MAX);

}  // namespace architope
