#include <fmt/ranges.h>

#include "architope/options.h"
#include "export/onnx_graph.h"
#include "export/trace.h"
#include "features/labels.h"
#include "features/schema.h"
#include "model/predictor.h"
#include "nn/forest.h"
#include "nn/tensors.h"

namespace architope {
namespace {

void declare(onnx::ValueInfoProto& info, const std::string& name, int type,
             std::int64_t columns = 0) {
  info.set_name(name);
  auto& tensor = *info.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(type);
  tensor.mutable_shape()->add_dim()->set_dim_param("rows");
  if (columns > 0) tensor.mutable_shape()->add_dim()->set_dim_value(columns);
}

std::string encode_labels(const Input& input, OnnxGraph& graph) {
  std::map<std::string, std::int64_t> codes;
  for (const auto& [spelling, code] : level_spellings(input)) codes.emplace(spelling, code);
  constexpr std::int64_t kEmpty = -2;
  codes[""] = kEmpty;
  const std::string found = graph.look_up(input.name, codes, static_cast<std::int64_t>(kUnseen));
  return graph.op("Where", {graph.op("Equal", {found, graph.ints({kEmpty})}),
                            graph.scalar(NAN, at::kDouble), graph.cast(found, at::kDouble)});
}

void name_indices(const Names& all, const std::string& index, OnnxGraph& graph) {
  std::map<std::int64_t, std::string> names;
  for (const std::string& name : all) names.emplace(names.size(), name);
  graph.look_up(graph.cast(index, at::kLong), names, std::string());
}

}  // namespace

onnx::AttributeProto& add_attribute(onnx::NodeProto& node, const char* name,
                                    onnx::AttributeProto::AttributeType type) {
  auto& attribute = *node.add_attribute();
  attribute.set_name(name);
  attribute.set_type(type);
  return attribute;
}

int onnx_type(at::ScalarType type) {
  static const std::map<at::ScalarType, int> types = {{at::kFloat, onnx::TensorProto::FLOAT},
                                                      {at::kDouble, onnx::TensorProto::DOUBLE},
                                                      {at::kLong, onnx::TensorProto::INT64},
                                                      {at::kInt, onnx::TensorProto::INT32},
                                                      {at::kBool, onnx::TensorProto::BOOL}};
  return types.at(type);
}

std::string OnnxGraph::op(const std::string& type, const std::vector<std::string>& inputs,
                          const Attributes& attributes) {
  onnx::NodeProto& node = *graph_.add_node();
  node.set_op_type(type);
  for (const auto& input : inputs) node.add_input(input);
  for (const auto& [name, value] : attributes) {
    add_attribute(node, name.c_str(), onnx::AttributeProto::INT).set_i(value);
  }
  node.add_output(prefix_ + std::to_string(count_++));
  return node.output(0);
}

std::string OnnxGraph::constant(const Tensor& value) {
  const Tensor dense = value.contiguous();
  std::string& name = constants_[fmt::format("{} {} {}", onnx_type(dense.scalar_type()),
                                             dense.sizes().vec(), hash_values(dense))];
  if (!name.empty()) return name;
  onnx::TensorProto& tensor = *graph_.add_initializer();
  tensor.set_name(name = prefix_ + std::to_string(count_++));
  tensor.set_data_type(onnx_type(dense.scalar_type()));
  for (const auto size : dense.sizes()) tensor.add_dims(size);
  tensor.set_raw_data(
      std::string(static_cast<const char*>(dense.const_data_ptr()), dense.nbytes()));
  return name;
}

std::string OnnxGraph::scalar(double value, at::ScalarType type) {
  return constant(at::scalar_tensor(value, at::kDouble).to(type));
}

std::string OnnxGraph::ints(const std::vector<std::int64_t>& values) {
  return constant(to_tensor(values));
}

std::string OnnxGraph::text(const std::string& value) {
  std::string& name = constants_["text " + value];
  if (!name.empty()) return name;
  onnx::TensorProto& tensor = *graph_.add_initializer();
  tensor.set_name(name = prefix_ + std::to_string(count_++));
  tensor.set_data_type(onnx::TensorProto::STRING);
  tensor.add_dims(1);
  tensor.add_string_data(value);
  return name;
}

std::string OnnxGraph::cast(const std::string& value, at::ScalarType type) {
  return op("Cast", {value}, {{"to", onnx_type(type)}});
}

std::string onnx_bytes(const Model& model, double interval) {
  onnx::ModelProto file;
  const auto& inputs = model.schema.inputs;
  // Splitting text needs a newer runtime, which other models should not ask for.
  const bool splits =
      std::ranges::any_of(inputs, [](const Input& own) { return own.words != nullptr; });
  file.set_ir_version(splits ? 9 : 8);
  file.set_producer_name("architope");
  file.set_producer_version(kVersion);
  file.add_opset_import()->set_version(splits ? 20 : 17);
  auto& labels = *file.add_opset_import();
  labels.set_domain("ai.onnx.ml");
  labels.set_version(2);
  onnx::GraphProto& proto = *file.mutable_graph();
  proto.set_name("architope");

  const auto unused = [&](std::string name, bool as_prefix) {
    const auto clashes = [&](const Input& input) {
      return as_prefix ? input.column().starts_with(name) : input.column() == name;
    };
    while (std::ranges::any_of(inputs, clashes)) name += '_';
    return name;
  };
  OnnxGraph graph(proto, unused("/", true));
  std::vector<std::string> columns;
  for (const auto& [name, own] : inputs_by_column(inputs)) {
    declare(*proto.add_input(), name,
            reads_text(inputs[own[0]]) ? onnx::TensorProto::STRING : onnx::TensorProto::DOUBLE);
  }
  for (const Input& input : inputs) {
    if (input.words && input.score == 0)
      columns.push_back(word_scores(*input.words, input.source, graph));
    if (input.words) continue;
    columns.push_back(
        graph.op("Unsqueeze",
                 {reads_text(input) ? encode_labels(input, graph) : input.name, graph.ints({1})}));
  }
  const ForestsAsOperations whole_forests;
  const std::string out =
      translate(*trace_model(model, interval), graph.op("Concat", columns, {{"axis", 1}}), graph);

  for (const auto& [name, first, count] : outputs_of(model, interval > 0)) {
    const Names spelled = name == "part"         ? model.part_names()
                          : name == "prediction" ? model.task->classes()
                                                 : Names();
    const bool text = !spelled.empty();
    if (text) {
      name_indices(spelled,
                   graph.op("Gather", {out, graph.scalar(first, at::kLong)}, {{"axis", 1}}), graph);
    } else {
      graph.op("Slice", {out, graph.ints({first}), graph.ints({first + count}), graph.ints({1})});
    }
    graph.last().set_output(0, unused(name, false));
    declare(*proto.add_output(), graph.last().output(0),
            text ? onnx::TensorProto::STRING : onnx::TensorProto::DOUBLE, text ? 0 : count);
  }
  if (file.ByteSizeLong() > INT_MAX)
    throw DataError("An ONNX file holds at most 2 GB. Export this model as TorchScript (.pt).");
  return file.SerializeAsString();
}

}  // namespace architope
