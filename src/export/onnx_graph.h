#pragma once

#include <onnx/onnx_pb.h>
#include <torch/csrc/jit/ir/ir.h>

#include <ranges>

#include "features/words.h"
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
  /// A list of one string.
  std::string text(const std::string& value);
  /// What `table` has for each of `keys`. Its keys and values are strings or int64.
  template <class Key, class Value>
  std::string look_up(const std::string& keys, const std::map<Key, Value>& table,
                      const Value& otherwise);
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

template <class Key, class Value>
std::string OnnxGraph::look_up(const std::string& keys, const std::map<Key, Value>& table,
                               const Value& otherwise) {
  using Attribute = onnx::AttributeProto;
  std::string found = op("LabelEncoder", {keys});
  last().set_domain("ai.onnx.ml");
  const auto add_list = [&]<class T>(const std::string& name, const T& /*like*/, auto&& items) {
    if constexpr (std::is_same_v<T, std::string>) {
      Attribute& list = add_attribute(last(), (name + "_strings").c_str(), Attribute::STRINGS);
      for (const T& item : items) list.add_strings(item);
    } else {
      Attribute& list = add_attribute(last(), (name + "_int64s").c_str(), Attribute::INTS);
      for (const T& item : items) list.add_ints(item);
    }
  };
  // A runtime takes an empty list for an absent one.
  const auto filled = table.empty() ? std::map<Key, Value>{{Key(), otherwise}} : table;
  add_list("keys", Key(), filled | std::views::keys);
  add_list("values", otherwise, filled | std::views::values);
  if constexpr (std::is_integral_v<Value>)
    add_attribute(last(), "default_int64", Attribute::INT).set_i(otherwise);
  return found;
}

/// The sum of `trees` at `features`, as ONNX's own operator, which is far quicker than a descent.
std::string tree_ensemble(const Trees& trees, const std::string& features, OnnxGraph& graph);

/// float64 [rows, scores], as `Words::scores_of` gives for `texts`. An empty text is missing.
std::string word_scores(const Words& words, const std::string& texts, OnnxGraph& graph);

int onnx_type(at::ScalarType type);

/// Translates a trace of one input and one output, and returns the output's name. An operation with
/// no translation is a DataError that names it.
std::string translate(const torch::jit::Graph& trace, const std::string& input, OnnxGraph& graph);

}  // namespace architope
