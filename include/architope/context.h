#pragma once

#include <chrono>
#include <filesystem>
#include <stop_token>

#include "architope/error.h"
#include "architope/executor.h"

namespace architope {

/// Where a run takes place. None of it changes a result.
struct Context {
  Notify note = [](const std::string&) {};
  /// The share of a stage that is done; 0 opens the stage and 1 closes it.
  std::function<void(const std::string&, double)> progress = [](const std::string&, double) {};
  std::filesystem::path journal;       ///< Where finished jobs wait for a rerun; empty for nowhere.
  std::shared_ptr<Executor> executor;  ///< Null for this machine's threads.
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
  /// Ends the run with `Cancelled`. No output is written, and the journal keeps the finished jobs.
  std::stop_token stop;
};

}  // namespace architope
