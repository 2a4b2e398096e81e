#pragma once

#include "jobs/folds.h"
#include "learn/candidate.h"
#include "task/objective.h"

namespace architope {

/// What a job leaves. A later job can go on from it.
struct Outcome : Checkpoint {
  Tensor predictions;            ///< Scores of the held-out rows.
  std::map<int, double> errors;  ///< On the held-out rows, by epoch.
  std::map<int, double> clock;   ///< CPU seconds of training so far, at the same epochs.
  double seconds = 0;
  bool diverged = false, skipped = false;

  [[nodiscard]] bool usable() const { return !diverged && !skipped; }
  /// The last of `errors`, or infinity.
  [[nodiscard]] double error() const;
};

/// One model to train: a pure function of these fields and the data.
struct Job {
  enum class Keep { errors, model, state };

  Candidate candidate;
  FoldPtr fold;
  std::uint64_t seed = 0;
  /// Rising epochs to score; it ends at the last. Empty: it is scored once, after all epochs.
  std::vector<int> checkpoints;
  Checkpoint start;  ///< As in `Lesson`.
  Keep keep = Keep::model;
  /// Whether it ends once the error has stopped falling, with the model of its best checkpoint.
  bool stops_early = false;
  bool optional = false;  ///< Whether it is skipped once the time limit has passed.

  /// Sets `stops_early`, with checkpoints that grow by a quarter each.
  void stop_early();

  [[nodiscard]] int last_epoch() const {
    return checkpoints.empty() ? candidate.epochs : checkpoints.back();
  }
};

/// A seed from what a job is. Epochs are left out, so that runs of different lengths can be shared.
std::uint64_t job_seed(std::uint64_t seed, const Candidate& candidate, std::string_view role);

/// Equal for two jobs only if they would leave the same outcome on the same data.
std::uint64_t job_key(const Job& job);

Outcome run_job(const Job& job, const Objective& objective, const Hardware& hardware);

std::string pack_outcome(const Outcome& outcome);
Outcome unpack_outcome(std::string_view bytes);

}  // namespace architope
