#pragma once

#include <torch/csrc/jit/ir/ir.h>

#include "architope/model.h"

namespace architope {

/// The graph of `predictor(model, interval)`, from one float64 matrix to another, with the model's
/// tensors as constants. It has been run on other rows than those it was traced on.
std::shared_ptr<torch::jit::Graph> trace_model(const Model& model, double interval);

/// The bytes of each format. An `interval` of 0 leaves the bounds out.
std::string torchscript_bytes(const Model& model, double interval);
std::string onnx_bytes(const Model& model, double interval);

}  // namespace architope
