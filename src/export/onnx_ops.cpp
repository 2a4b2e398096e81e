#include <fmt/format.h>

#include <numbers>

#include "architope/error.h"
#include "export/onnx_graph.h"

namespace architope {
namespace {

using torch::jit::Value;

at::ScalarType type_of(const Value* value) {
  return value->type()->expectRef<c10::TensorType>().scalarType().value();
}

/// One traced operation, with access to its arguments as ONNX values or as constants.
struct Operation {
  const torch::jit::Node& node;
  OnnxGraph& g;
  std::map<const Value*, std::string>& names;

  [[nodiscard]] at::ScalarType type() const { return type_of(node.output(0)); }
  [[nodiscard]] c10::IValue fixed(int i) const { return toIValue(node.input(i)).value(); }
  [[nodiscard]] std::int64_t integer(int i) const { return fixed(i).toInt(); }
  /// Of the first argument.
  [[nodiscard]] std::int64_t rank() const {
    return static_cast<std::int64_t>(
        node.input(0)->type()->expectRef<c10::TensorType>().dim().value());
  }
  [[nodiscard]] bool absent(int i) const { return node.input(i)->mustBeNone(); }
  [[nodiscard]] std::string number(double value) const { return g.scalar(value, type()); }

  [[nodiscard]] std::vector<std::int64_t> integers(int i) const {
    std::vector<std::int64_t> values;
    for (const Value* item : node.input(i)->node()->inputs())
      values.push_back(toIValue(item)->toInt());
    return values;
  }

  /// ATen promotes types, and ONNX does not.
  [[nodiscard]] std::string as(const Value* value, at::ScalarType wanted) const {
    if (const auto known = toIValue(value)) {
      return known->isTensor() ? g.constant(known->toTensor().to(wanted))
                               : g.scalar(known->toScalar().toDouble(), wanted);
    }
    return type_of(value) == wanted ? names.at(value) : g.cast(names.at(value), wanted);
  }
  [[nodiscard]] std::string as(int i, at::ScalarType wanted) const {
    return as(node.input(i), wanted);
  }
  std::string operator[](int i) const { return as(i, type()); }
  [[nodiscard]] std::string own(int i) const { return as(i, type_of(node.input(i))); }
};

using Translation = std::function<std::string(const Operation&)>;

Translation unary(const char* op) {
  return [=](const Operation& c) { return c.g.op(op, {c[0]}); };
}

Translation binary(const char* op) {
  return [=](const Operation& c) {
    const double alpha = c.node.inputs().size() > 2 ? c.fixed(2).toScalar().toDouble() : 1;
    return c.g.op(op, {c[0], alpha == 1 ? c[1] : c.g.op("Mul", {c[1], c.number(alpha)})});
  };
}

/// Both sides take one type. A number counts only by its kind, as in ATen: whole, or not.
Translation comparison(const char* op) {
  return [=](const Operation& c) {
    at::ScalarType type = c10::promoteTypes(type_of(c.node.input(0)), at::kInt);
    const auto other = c.node.input(1)->type()->cast<c10::TensorType>();
    if (other && other->dim() > 0) {
      type = c10::promoteTypes(type, type_of(c.node.input(1)));
    } else if (!c10::isFloatingType(type)) {
      type = at::kDouble;
    }
    return c.g.op(op, {c.as(0, type), c.as(1, type)});
  };
}

std::string clamp(const Operation& c) {
  std::string value = c.absent(1) ? c[0] : c.g.op("Max", {c[0], c[1]});
  return c.node.inputs().size() < 3 || c.absent(2) ? value : c.g.op("Min", {value, c[2]});
}

/// By the half angle from the nearer end of the x axis, in float32: onnxruntime has no float64
/// Atan.
std::string arc_tangent(const Operation& c) {
  OnnxGraph& g = c.g;
  const std::string y = c[0], x = c[1], zero = c.number(0);
  const auto radius = g.op("Sqrt", {g.op("Add", {g.op("Mul", {y, y}), g.op("Mul", {x, x})})});
  const auto ratio =
      g.op("Div", {y, g.op("Max", {g.op("Add", {radius, g.op("Abs", {x})}), c.number(1e-30)})});
  const auto angle =
      g.op("Mul", {g.cast(g.op("Atan", {g.cast(ratio, at::kFloat)}), c.type()), c.number(2)});
  const auto half_turn = g.op(
      "Where", {g.op("Less", {y, zero}), c.number(-std::numbers::pi), c.number(std::numbers::pi)});
  return g.op("Where", {g.op("Less", {x, zero}), g.op("Sub", {half_turn, angle}), angle});
}

std::string concatenation(const Operation& c) {
  std::vector<std::string> pieces;
  for (const Value* piece : c.node.input(0)->node()->inputs())
    pieces.push_back(c.as(piece, c.type()));
  return c.g.op("Concat", pieces, {{"axis", c.integer(1)}});
}

std::string slice(const Operation& c) {
  const auto bound = [&](int i, std::int64_t open) {
    return c.g.ints({c.absent(i) ? open : c.integer(i)});
  };
  return c.g.op("Slice", {c[0], bound(2, 0), bound(3, INT64_MAX), bound(1, 0), bound(4, 1)});
}

std::string linear(const Operation& c) {
  const std::string product = c.g.op("MatMul", {c[0], c.g.op("Transpose", {c[1]})});
  return c.absent(2) ? product : c.g.op("Add", {product, c[2]});
}

std::string add_product(const Operation& c) {
  const auto times = [&](int i, int factor) {
    const double own = c.fixed(factor).toScalar().toDouble();
    return own == 1 ? c[i] : c.g.op("Mul", {c[i], c.number(own)});
  };
  return c.g.op("Gemm", {times(1, 4), c[2], times(0, 3)});
}

std::string flattened(const Operation& c) {
  const auto axis = [&](int i) { return (c.integer(i) + c.rank()) % c.rank(); };
  const std::string values = c[0];
  const auto sizes = [&](std::int64_t start, std::int64_t end) {
    return c.g.op("Shape", {values}, {{"start", start}, {"end", end}});
  };
  const std::string shape =
      c.g.op("Concat",
             {sizes(0, axis(1)), c.g.op("ReduceProd", {sizes(axis(1), axis(2) + 1)}),
              sizes(axis(2) + 1, c.rank())},
             {{"axis", 0}});
  return c.g.op("Reshape", {values, shape}, {{"allowzero", 1}});
}

std::string whole_forest(const Operation& c) {
  std::vector<Tensor> arrays;
  for (int i = 1; i <= 5; ++i) arrays.push_back(c.fixed(i).toTensor());
  return tree_ensemble(trees_from(arrays, c.integer(6)), c.own(0), c.g);
}

/// The values alone: their places have no translation.
std::string sorted(const Operation& c) {
  const std::int64_t axis = c.integer(1);
  const std::string count = c.g.op("Gather", {c.g.op("Shape", {c[0]}), c.g.ints({axis})});
  std::string values =
      c.g.op("TopK", {c[0], count}, {{"axis", axis}, {"largest", c.fixed(2).toBool()}});
  c.g.last().add_output(values + " places");
  return values;
}

[[noreturn]] void refuse_operation(const std::string& name) {
  throw DataError(
      fmt::format("The model uses {}, which has no translation to ONNX. Export it as "
                  "TorchScript (.pt), or write the module without it.",
                  name));
}

const std::map<std::string, Translation> kTranslations = {
    {"sigmoid", unary("Sigmoid")},
    {"tanh", unary("Tanh")},
    {"relu", unary("Relu")},
    {"exp", unary("Exp")},
    {"log", unary("Log")},
    {"sqrt", unary("Sqrt")},
    {"sin", unary("Sin")},
    {"abs", unary("Abs")},
    {"neg", unary("Neg")},
    {"floor", unary("Floor")},
    {"to", unary("Identity")},
    {"contiguous", unary("Identity")},
    {"dropout", unary("Identity")},
    {"add", binary("Add")},
    {"sub", binary("Sub")},
    {"mul", binary("Mul")},
    {"div", binary("Div")},
    {"maximum", binary("Max")},
    {"minimum", binary("Min")},
    {"mm", binary("MatMul")},
    {"matmul", binary("MatMul")},
    {"logical_and", binary("And")},
    {"eq", comparison("Equal")},
    {"ge", comparison("GreaterOrEqual")},
    {"gt", comparison("Greater")},
    {"le", comparison("LessOrEqual")},
    {"lt", comparison("Less")},
    {"clamp", clamp},
    {"clamp_min", clamp},
    {"atan2", arc_tangent},
    {"cat", concatenation},
    {"slice", slice},
    {"sort", sorted},
    {"forest", whole_forest},
    {"linear", linear},
    {"t", unary("Transpose")},
    {"cos",
     [](const Operation& c) {
       return c.g.op("Sin", {c.g.op("Add", {c[0], c.number(std::numbers::pi / 2)})});
     }},
    {"silu", [](const Operation& c) { return c.g.op("Mul", {c[0], c.g.op("Sigmoid", {c[0]})}); }},
    {"addmm", add_product},
    {"isnan", [](const Operation& c) { return c.g.op("IsNaN", {c.own(0)}); }},
    {"where", [](const Operation& c) { return c.g.op("Where", {c.own(0), c[1], c[2]}); }},
    {"embedding", [](const Operation& c) { return c.g.op("Gather", {c[0], c.own(1)}); }},
    {"flatten", flattened},
    {"unsqueeze",
     [](const Operation& c) { return c.g.op("Unsqueeze", {c[0], c.g.ints({c.integer(1)})}); }},
    {"nonzero",
     [](const Operation& c) { return c.g.op("Transpose", {c.g.op("NonZero", {c.own(0)})}); }},
    {"zeros_like",
     [](const Operation& c) {
       return c.g.op("Expand", {c.number(0), c.g.op("Shape", {c.own(0)})});
     }},
    {"index_select",
     [](const Operation& c) {
       return c.g.op("Gather", {c[0], c.own(2)}, {{"axis", c.integer(1)}});
     }},
    {"gather",
     [](const Operation& c) {
       return c.g.op("GatherElements", {c[0], c.own(2)}, {{"axis", c.integer(1)}});
     }},
    {"select",
     [](const Operation& c) {
       return c.g.op("Gather", {c[0], c.as(2, at::kLong)}, {{"axis", c.integer(1)}});
     }},
    {"argmax",
     [](const Operation& c) {
       return c.g.op("ArgMax", {c.own(0)},
                     {{"axis", c.integer(1)}, {"keepdims", c.fixed(2).toBool()}});
     }},
    {"sum",
     [](const Operation& c) {
       return c.g.op("ReduceSum", {c[0], c.g.ints(c.integers(1))},
                     {{"keepdims", c.fixed(2).toBool()}});
     }},
    {"index_copy",
     [](const Operation& c) {
       if (c.integer(1) != 0) refuse_operation("aten::index_copy on columns");
       return c.g.op("ScatterND", {c[0], c.g.op("Unsqueeze", {c.own(2), c.g.ints({1})}), c[3]});
     }},
    {"constant_pad_nd", [](const Operation& c) {
       const auto pads = c.integers(1);
       // ATen counts from the last axis, and ONNX lists all the starts and then all the ends.
       std::vector<std::int64_t> sides(2 * c.rank());
       for (std::size_t i = 0; i < pads.size(); ++i)
         sides.at((i % 2 + 1) * c.rank() - 1 - i / 2) = pads[i];
       return c.g.op("Pad", {c[0], c.g.ints(sides), c[2]});
     }}};

}  // namespace

std::string translate(const torch::jit::Graph& trace, const std::string& input, OnnxGraph& graph) {
  std::map<const Value*, std::string> names = {{trace.inputs()[0], input}};
  for (const torch::jit::Node* node : trace.nodes()) {
    if (node->kind() == c10::prim::Constant || node->kind() == c10::prim::ListConstruct) continue;
    const auto translation = kTranslations.find(node->kind().toUnqualString());
    if (translation == kTranslations.end()) refuse_operation(node->kind().toQualString());
    try {
      names[node->output(0)] = translation->second({*node, graph, names});
    } catch (const DataError&) {
      throw;
    } catch (const std::exception&) {
      refuse_operation(fmt::format("a form of {}", node->kind().toQualString()));
    }
  }
  return names.at(trace.outputs()[0]);
}

}  // namespace architope
