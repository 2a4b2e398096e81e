#pragma once

#include <onnx/onnx_pb.h>
#include <torch/csrc/jit/ir/ir.h>

#include "nn/forest.h"

namespace architope {

/// Appends nodes to an ONNX graph. Values are known by name.
class OnnxGraph {
 public:
  using Attributes = std::map<std::string, std::int64_t>;

  /// No name that it makes starts as a column's does, if none starts with `prefix`.
  OnnxGraph(onnx::GraphProto& graph, std::string prefix)
      : graph_(graph), prefix_(std::move(prefix)) {}

  std::string op(const std::string& type, const std::vector<std::string>& inputs,
                 const Attributes& attributes = {});
  std::string constant(const Tensor& value);
  std::string scalar(double value, at::ScalarType type);
  std::string ints(const std::vector<std::int64_t>& values);
  std::string cast(const std::string& value, at::ScalarType type);
  /// The node that `op` made last.
  onnx::NodeProto& last() { return *graph_.mutable_node()->rbegin(); }

 private:
  onnx::GraphProto& graph_;
  std::string prefix_;
  std::size_t count_ = 0;
  std::map<std::string, std::string> constants_;  ///< By a hash of their type, shape and bytes.
};

onnx::AttributeProto& add_attribute(onnx::NodeProto& node, const char* name,
                                    onnx::AttributeProto::AttributeType type);

/// The sum of `trees` at `features`, as ONNX's own operator, which is far quicker than a descent.
std::string tree_ensemble(const Trees& trees, const std::string& features, OnnxGraph& graph);

int onnx_type(at::ScalarType type);

/// Translates a trace of one input and one output, and returns the output's name. An operation with
/// no translation is a DataError that names it.
std::string translate(const torch::jit::Graph& trace, const std::string& input, OnnxGraph& graph);

}  // namespace architope
