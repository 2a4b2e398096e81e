#pragma once

#include "architope/nn.h"
#include "kernels/dense.h"

namespace architope {

inline constexpr int kMaxUnits = 1'000'000;

inline const std::vector<std::string> kActivationNames = {"sigmoid", "tanh", "relu", "silu", "exp"};

/// A name in `kActivationNames`; any other is a UsageError.
Activation parse_activation(const std::string& name);

Tensor activate(Activation activation, const Tensor& x);

kernels::DenseShape shape_of(const Dense& network);
std::vector<float*> pointers_to(const std::vector<Tensor>& arrays);

/// Whether a module may leave ATen for the fused kernels, which autograd and tracing cannot see.
bool may_fuse(const Tensor& x);

}  // namespace architope
