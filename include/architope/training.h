#pragma once

namespace architope {

enum class Activation { sigmoid, tanh, relu, silu, exp };

struct Loss {
  enum class Kind {
    mae,
    mse,
    huber,     ///< Quadratic within `parameter` of the target, slope 1 beyond.
    quantile,  ///< The pinball loss at level `parameter`.
    mixture,   ///< -log sum_k softmax(output)_k target_k: cross-entropy if the target is one-hot.
  };
  Kind kind = Kind::mae;
  double parameter = 0;
};

enum class EngineKind {
  fused,     ///< SIMD loops for dense networks; any other module falls to `libtorch`.
  libtorch,  ///< Autograd, for any module on any device.
};

/// How one network is trained. The defaults are the paper's.
struct Training {
  enum class Schedule {
    constant,
    linear,  ///< Rises over the first twentieth of the steps, then falls to 0.
  };
  Loss loss;
  double rate = 0.01;
  double beta1 = 0.9, beta2 = 0.999;
  double weight_decay = 0;  ///< Decoupled, as in AdamW; biases are exempt.
  int batch = 128;
  int epochs = 100;
  Schedule schedule = Schedule::constant;
};

}  // namespace architope
