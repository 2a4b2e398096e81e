#pragma once

#include <memory>

#include "architope/task.h"
#include "architope/training.h"
#include "kernels/dense.h"

namespace architope {

/// Takes Adam steps on one module's parameters.
class Engine {
 public:
  virtual ~Engine() = default;
  virtual void step(const kernels::Batch& batch, const kernels::AdamStep& adam) = 0;
  /// Brings the module up to date, on the CPU and in evaluation mode, and returns Adam's moments:
  /// the first of each parameter, then the second of each.
  virtual std::vector<Tensor> pause() = 0;
};

struct EngineSetup {
  ModulePtr network;
  TaskPtr loss;
  int inputs = 0, targets = 0;
  std::vector<Tensor> moments;  ///< From an earlier `pause`, or empty for a fresh start.
};

std::unique_ptr<Engine> make_engine(const Hardware& hardware, const EngineSetup& setup);
std::unique_ptr<Engine> make_libtorch_engine(Device device, const EngineSetup& setup);

/// A device that this build and this machine lack is a UsageError.
void check_device(Device device);

/// Runs `body` alone with LibTorch's global generator, which all threads share, set to `seed`.
/// Returns whether `body` drew from it.
bool with_global_seed(std::uint64_t seed, const std::function<void()>& body);

}  // namespace architope
