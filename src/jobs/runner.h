#pragma once

#include <chrono>

#include "architope/context.h"
#include "jobs/job.h"
#include "jobs/journal.h"

namespace architope {

/// What jobs run on, and for how long.
struct Machine {
  Hardware hardware;
  int threads = 0;        ///< 0 for one on each core.
  double time_limit = 0;  ///< In seconds from `Context::started`; 0 for none.
};

/// Runs rounds of jobs for one command: longest first, through the executor and the journal.
class Runner {
 public:
  Runner(const Machine& machine, const Context& context);

  /// Outcomes come back in the order of `jobs`. `stage` names the round to the user.
  std::vector<Outcome> run(const std::string& stage, const Objective& objective,
                           const std::vector<Job>& jobs);

  /// The journal's work is done: call it once the outputs are safe.
  void finish();

  [[nodiscard]] bool leads() const { return executor_->leads(); }
  [[nodiscard]] int threads() const { return threads_; }
  /// Whether the time limit has cost any job.
  [[nodiscard]] bool cut_short() const { return cut_short_; }
  /// For each round, the CPU seconds of each job.
  [[nodiscard]] const std::vector<std::vector<double>>& job_seconds() const { return job_seconds_; }

 private:
  const Context& context_;
  Hardware hardware_;
  int threads_;
  std::shared_ptr<Executor> executor_;
  std::optional<Journal> journal_;
  std::optional<std::chrono::steady_clock::time_point> deadline_;
  bool resumed_ = false, cut_short_ = false;
  std::vector<std::vector<double>> job_seconds_;
};

}  // namespace architope
