#pragma once

#include <optional>

#include "architope/schema.h"
#include "architope/task.h"
#include "architope/training.h"

namespace architope {

/// All that decides one model, but for its rows and its seed.
struct Candidate {
  std::string family = "dense";     ///< The name of its learner.
  Json settings = Json::object();   ///< The learner's own.
  TaskPtr loss = make_task("mae");  ///< To train on. The run's own task judges the result.
  int epochs = 100;  ///< The length of training, in whatever steps the learner takes.
  std::vector<std::string> columns;  ///< If there are any, the only ones to read.
  int pairs = 0;  ///< The most differences, ratios and crosses of two columns to add to those.
};

/// How far training has got.
struct Checkpoint {
  /// From rows as in `Dataset::x` to the task's float64 scores. Its kinds must be registered.
  ModulePtr model;
  std::vector<Tensor> state;  ///< What else the learner needs to go on from here.
  int epoch = 0;
};

/// What a learner is asked to learn. The result must depend on nothing else.
struct Lesson {
  const Dataset& data;
  const Rows& rows;  ///< The only rows that may be fitted.
  const Candidate& candidate;
  std::uint64_t seed = 0;
  /// Empty at first. With a state, a run to continue; with a model alone, one to tune further.
  Checkpoint start;
  Hardware hardware;
};

/// One model in training.
class Learning {
 public:
  virtual ~Learning() = default;
  /// Trains up to `epoch`, which rises from call to call. Pauses must not change the result.
  virtual Checkpoint run_to(int epoch) = 0;
};

/// Turns rows into a module. Its methods are called from several threads at once.
class Learner {
 public:
  virtual ~Learner() = default;

  /// The lesson outlives the result.
  [[nodiscard]] virtual std::unique_ptr<Learning> begin(const Lesson& lesson) const = 0;

  /// Each of its settings, with its default.
  [[nodiscard]] virtual Json defaults() const { return Json::object(); }
  /// `settings` as its candidates hold them: by default, over the `defaults`. A bad value is a
  /// UsageError that names its key under `path`.
  [[nodiscard]] virtual Json checked(const Json& settings, const std::string& path) const;
  /// The values that `compare` tries on this many rows, where its configuration states none.
  [[nodiscard]] virtual Json space(std::size_t /*rows*/) const { return Json::object(); }

  /// The seconds that an epoch takes on a present-day core, roughly, or infinity if it cannot serve
  /// the candidate's loss. It is a formula and no clock, so that results repeat.
  [[nodiscard]] virtual double cost(const Candidate& /*candidate*/, std::size_t rows,
                                    int columns) const {
    return 1e-9 * static_cast<double>(rows) * columns;
  }
  /// Whether its models keep each `Input::direction`, whatever the other columns hold.
  [[nodiscard]] virtual bool keeps_directions() const { return false; }
  /// Whether the mean of models from several seeds is better than one.
  [[nodiscard]] virtual bool gains_from_copies() const { return true; }
  /// A run that costs `factor` times less, and is still a fair sample of the candidate.
  [[nodiscard]] virtual Candidate shortened(const Candidate& candidate, double factor) const;
  /// Whether a run of fewer epochs is the start of this one, so that the two can share a job,
  /// and a race can stop it at its best.
  [[nodiscard]] virtual bool passes_shorter_runs(const Candidate& /*candidate*/) const {
    return false;
  }
  /// A candidate that suited `from` rows, for `to` rows.
  [[nodiscard]] virtual Candidate resized(const Candidate& candidate, std::size_t /*from*/,
                                          std::size_t /*to*/) const {
    return candidate;
  }
  /// A short run that tunes a model of this candidate on other rows, if the learner has one.
  [[nodiscard]] virtual std::optional<Candidate> for_tuning(const Candidate& /*candidate*/,
                                                            std::size_t /*rows*/) const {
    return {};
  }

  /// Change it whenever the learner's code changes. While it is empty, its jobs are not journaled.
  [[nodiscard]] virtual std::string journal_key() const { return {}; }
};

/// Lets a candidate have this `family`. Register before any search starts. Returns true.
bool register_learner(const std::string& family, std::shared_ptr<const Learner> learner);

}  // namespace architope
