#include <fmt/ranges.h>

#include "architope/options.h"
#include "export/onnx_graph.h"
#include "export/trace.h"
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
  const std::string codes = graph.op("LabelEncoder", {input.name});
  onnx::NodeProto& node = graph.last();
  node.set_domain("ai.onnx.ml");
  auto& keys = add_attribute(node, "keys_strings", onnx::AttributeProto::STRINGS);
  auto& values = add_attribute(node, "values_floats", onnx::AttributeProto::FLOATS);
  for (const std::string& level : input.levels) {
    values.add_floats(static_cast<float>(keys.strings_size()));
    keys.add_strings(level);
  }
  keys.add_strings("");
  values.add_floats(NAN);
  add_attribute(node, "default_float", onnx::AttributeProto::FLOAT).set_f(-1);
  return graph.cast(codes, at::kDouble);
}

void name_indices(const Names& all, const std::string& index, OnnxGraph& graph) {
  graph.op("LabelEncoder", {graph.cast(index, at::kLong)});
  graph.last().set_domain("ai.onnx.ml");
  auto& indices = add_attribute(graph.last(), "keys_int64s", onnx::AttributeProto::INTS);
  auto& names = add_attribute(graph.last(), "values_strings", onnx::AttributeProto::STRINGS);
  for (const std::string& name : all) {
    indices.add_ints(names.strings_size());
    names.add_strings(name);
  }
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

std::string OnnxGraph::cast(const std::string& value, at::ScalarType type) {
  return op("Cast", {value}, {{"to", onnx_type(type)}});
}

std::string onnx_bytes(const Model& model, double interval) {
  onnx::ModelProto file;
  file.set_ir_version(8);
  file.set_producer_name("architope");
  file.set_producer_version(kVersion);
  file.add_opset_import()->set_version(17);
  auto& labels = *file.add_opset_import();
  labels.set_domain("ai.onnx.ml");
  labels.set_version(2);
  onnx::GraphProto& proto = *file.mutable_graph();
  proto.set_name("architope");

  const auto& inputs = model.schema.inputs;
  const auto unused = [&](std::string name, bool as_prefix) {
    const auto clashes = [&](const Input& input) {
      return as_prefix ? input.name.starts_with(name) : input.name == name;
    };
    while (std::ranges::any_of(inputs, clashes)) name += '_';
    return name;
  };
  OnnxGraph graph(proto, unused("/", true));
  std::vector<std::string> columns;
  for (const Input& input : inputs) {
    const bool text = input.kind == ColumnKind::category;
    declare(*proto.add_input(), input.name,
            text ? onnx::TensorProto::STRING : onnx::TensorProto::DOUBLE);
    columns.push_back(
        graph.op("Unsqueeze", {text ? encode_labels(input, graph) : input.name, graph.ints({1})}));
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
  return file.SerializeAsString();
}

}  // namespace architope
