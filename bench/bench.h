#pragma once

#include <algorithm>
#include <cmath>
#include <string>

#include "base/threads.h"
#include "learn/engine.h"

namespace architope::bench {

/// The least time of `body` by the `clock`, in microseconds, over at least `calls` calls and
/// `seconds`.
inline double best_microseconds(int calls, double seconds, const std::function<void()>& body,
                                double (*clock)() = thread_seconds) {
  double best = INFINITY;
  const double began = clock();
  for (double last = began; calls-- > 0 || last - began < seconds;) {
    body();
    const double now = clock();
    best = std::min(best, now - std::exchange(last, now));
  }
  return 1e6 * best;
}

struct Workload {
  std::vector<int> widths;
  Activation activation = Activation::sigmoid;
  TaskPtr loss = make_task("mae");
  double dropout = 0;
  int batch = 128, rows = 16'384;
  int epochs = 3;  ///< The least to time, as is `seconds`.
  double seconds = 0.25;
};

/// Microseconds a step in the best epoch, shuffle and gather included.
double time_step(const Workload& workload, const Hardware& hardware);

/// Microseconds for one encoded row through `Model::predict`.
double time_row(const std::string& model_file, const std::string& data_file);

/// This thread's seconds to fit a table that has been read, by a `configuration`, or with none to
/// predict it.
double time_call(const std::string& data_file, const std::string& model_file,
                 const std::string& configuration);

/// Trains the `candidates` of a configuration, as portfolio entries, on its first `trials` folds.
/// Writes their held-out predictions to its `out`, and prints their costs as JSON.
void run_trials(const std::string& configuration);

/// The fused engine against LibTorch's, over awkward shapes.
void print_cliffs();

/// One search on two threads against two searches on one thread each.
void print_scaling();

}  // namespace architope::bench
