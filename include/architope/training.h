#pragma once

namespace architope {

enum class Activation { sigmoid, tanh, relu, silu, exp };

enum class EngineKind {
  fused,     ///< SIMD loops for dense networks; any other module falls to `libtorch`.
  libtorch,  ///< Autograd, for any module on any device.
};

enum class Device { cpu, cuda };

enum class Precision {
  automatic,  ///< Factors of wide layers are rounded to bf16, on a CPU that multiplies it faster.
  fp32,
};

/// What trains the networks.
struct Hardware {
  EngineKind engine = EngineKind::fused;
  Device device = Device::cpu;
  Precision precision = Precision::automatic;
};

}  // namespace architope
