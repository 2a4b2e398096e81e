#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "architope/training.h"
#include "kernels/embedding.h"

namespace architope::kernels {

struct DenseShape {
  std::vector<int> widths;  ///< Inputs, each hidden layer, outputs.
  Activation activation = Activation::sigmoid;
  float input_dropout = 0, dropout = 0;
  Embedding embedding;  ///< In training: its vectors are the first of the inputs.
};

/// A loss as a step needs it.
struct Loss {
  int targets = 1;
  /// Replaces a block of outputs by the derivatives of each row's loss.
  std::function<void(const float* y, int rows, float* outputs)> slopes;
};

/// A network's arrays, two a layer: weights [in, out], then biases [out]. In training, the
/// table of an embedding follows.
using DenseArrays = std::span<float* const>;

struct Batch {
  const float* x = nullptr;        ///< [*, inputs], with positions in place of vectors.
  const float* y = nullptr;        ///< [*, targets]
  const float* weights = nullptr;  ///< [*], or null for ones.
  std::span<const std::int32_t> rows;
  std::uint64_t dropout_seed = 0;
};

/// One update: w <- w * shrink - size * m / (sqrt(v) + epsilon). `size` holds the bias correction.
struct AdamStep {
  float beta1 = 0.9F, beta2 = 0.999F, size = 0, shrink = 1, epsilon = 1e-7F;
};

/// Trains one dense network in padded buffers of its own. A step allocates nothing.
class DenseTrainer {
 public:
  enum class Buffer { parameters, gradient, first_moment, second_moment };

  virtual ~DenseTrainer() = default;
  virtual void load(Buffer buffer, DenseArrays from) = 0;
  virtual void store(Buffer buffer, DenseArrays to) = 0;
  virtual void step(const Batch& batch, const AdamStep& adam) = 0;
  /// Brings each weight and bias within its limits. An embedding has none.
  virtual void clamp(DenseArrays low, DenseArrays high) = 0;
};

std::unique_ptr<DenseTrainer> make_dense_trainer(const DenseShape& shape, const Loss& loss,
                                                 Precision precision);

/// x [rows, inputs] -> out [rows, outputs]. A row's result does not depend on the other rows.
void dense_forward(const DenseShape& shape, DenseArrays parameters, const float* x,
                   std::int64_t rows, float* out);

/// The [rows, width] factors, 0 or 1 / (1 - rate), that a step applies to a layer (0: the inputs).
void dropout_mask(std::uint64_t seed, int layer, int rows, int width, float rate, float* out);

/// The SIMD instructions in use, on which the last bits of a result depend.
const char* target_name();

/// Runs independent multiply-adds in registers, and returns the number of operations.
double spin_multiply_adds(std::int64_t rounds);

}  // namespace architope::kernels
