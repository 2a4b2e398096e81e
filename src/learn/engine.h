#pragma once

#include <memory>

#include "architope/nn.h"
#include "architope/task.h"
#include "architope/training.h"
#include "kernels/dense.h"
#include "learn/directions.h"
#include "nn/embedded.h"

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
  Limits limits;                ///< That each step ends within; may be empty.
};

/// A network as engines see it.
struct Trainable {
  explicit Trainable(const ModulePtr& network);

  std::shared_ptr<Embedded> embedded;  ///< Null if it has no embedding.
  std::shared_ptr<Dense> dense;        ///< Null if the rest is of another kind.
  std::vector<Tensor> parameters;      ///< The table of an embedding is the last.
};

std::unique_ptr<Engine> make_engine(const Hardware& hardware, const EngineSetup& setup);
std::unique_ptr<Engine> make_libtorch_engine(Device device, const EngineSetup& setup);

/// A device that this build and this machine lack is a UsageError.
void check_device(Device device);

/// Runs `body` alone with LibTorch's global generator, which all threads share, set to `seed`.
/// Returns whether `body` drew from it.
bool with_global_seed(std::uint64_t seed, const std::function<void()>& body);

}  // namespace architope
