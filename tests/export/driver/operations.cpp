// For runtimes.py: writes FOLDER/NAME.onnx for each operation, and prints LibTorch's results as
// JSON.
#include <fmt/format.h>

#include "architope/model.h"
#include "nn/tensors.h"
#include "partition/boxes.h"

namespace architope {
namespace {

using Function = std::function<Tensor(const Tensor&)>;

struct Lambda : Module {
  explicit Lambda(Function own) : Module("lambda"), function(std::move(own)) {}
  Tensor forward(const Tensor& x) override {
    Tensor values = function(x).to(at::kDouble);
    if (values.dim() == 1) values = values.unsqueeze(1);
    while (values.dim() > 2) values = values.sum(-1);
    // Each column counts differently, so that none can stand in for another.
    return (values * weights.slice(0, 0, values.sizes()[1])).sum(1, true);
  }
  [[nodiscard]] ModulePtr rebuilt(State /*state*/) const override {
    return std::make_shared<Lambda>(function);
  }
  Function function;
  Tensor weights = at::arange(1, 20, at::kDouble);
};

std::map<std::string, Function> operations() {
  const Tensor w = uniform({2, 3}, 1, 1).to(at::kDouble), bias = w[0].clone(), wide = w.t().clone(),
               order = to_indices({1, 0, 1});
  const auto a = [](const Tensor& x) { return x.slice(1, 0, 1); };
  const auto b = [](const Tensor& x) { return x.slice(1, 1); };
  const auto whole = [](const Tensor& x) {
    return at::where(x.isnan(), at::zeros_like(x), x).to(at::kLong);
  };
  const auto cube = [=](const Tensor& x) { return x.unsqueeze(2) * w; };
  // NOLINTBEGIN(bugprone-macro-parentheses)
#define OPERATION(name, expression)                             \
  {                                                             \
    name, [=](const Tensor& x) -> Tensor { return expression; } \
  }
  // NOLINTEND(bugprone-macro-parentheses)
  return {
      OPERATION("abs", x.abs()),
      OPERATION("add", x.add(b(x), 2.5) + whole(x).add(0.5)),
      OPERATION("addmm", at::addmm(bias, x, w) + at::addmm(bias, x, w, 0.5, 3)),
      OPERATION("argmax", (whole(x).to(at::kFloat)).argmax(1)),
      OPERATION("atan2", at::atan2(a(x), b(x))),
      OPERATION("cat", at::cat({x, whole(x)}, -1)),
      OPERATION("clamp", x.clamp(-1, 0.5) + x.clamp({}, 1)),
      OPERATION("clamp_min", x.clamp_min(0.2)),
      OPERATION("constant_pad_nd", at::constant_pad_nd(cube(x), {1, 2}, 0.5).flatten(1)),
      OPERATION("contiguous", a(x).contiguous()),
      OPERATION("cos", x.cos()),
      OPERATION("div", x / 3 + whole(x) / 2),
      OPERATION("dropout", at::dropout(x, 0.5, false)),
      OPERATION("embedding", at::embedding(w, x.gt(0).to(at::kLong))),
      OPERATION("eq", at::cat({whole(x).eq(1.5), whole(x).eq(1), x.eq(b(x))}, 1)),
      OPERATION("exp", x.exp()),
      OPERATION("flatten", cube(x).unsqueeze(2).flatten(2) + cube(x).unsqueeze(1).flatten(1, 2)),
      OPERATION("floor", x.floor()),
      OPERATION("gather", x.gather(1, a(x).gt(0).to(at::kLong))),
      OPERATION("ge", at::cat({whole(x).ge(0.5), whole(x).ge(x)}, 1)),
      OPERATION("gt", at::cat({whole(x).gt(-0.5), x.gt(0).gt(x.lt(1))}, 1)),
      OPERATION("index_copy",
                x.index_copy(0, x.select(1, 0).gt(0).nonzero().select(1, 0),
                             x.index_select(0, x.select(1, 0).gt(0).nonzero().select(1, 0)) * 2)),
      OPERATION("index_select", x.index_select(1, order)),
      OPERATION("isnan", x.log().isnan()),
      OPERATION("le", whole(x).le(-0.5)),
      OPERATION("linear",
                at::linear(x, wide, bias).unsqueeze(1) + at::linear(x.unsqueeze(1), wide, bias)),
      OPERATION("log", (x.abs() + 1).log()),
      OPERATION("logical_and", a(x).gt(0).logical_and(b(x))),
      OPERATION("lt", whole(x).lt(0.5)),
      OPERATION("matmul", x.unsqueeze(1).matmul(w)),
      OPERATION("maximum", a(x).maximum(b(x))),
      OPERATION("minimum", a(x).minimum(b(x))),
      OPERATION("mm", x.mm(w)),
      OPERATION("mul", whole(x) * 0.5 * x),
      OPERATION("neg", x.neg()),
      OPERATION("nonzero", x.index_select(0, (whole(x).select(1, 0) + 100).nonzero().select(1, 0))),
      OPERATION("relu", x.relu()),
      OPERATION("select", x.select(1, -1)),
      OPERATION("sigmoid", x.sigmoid()),
      OPERATION("silu", at::silu(x)),
      OPERATION("sin", x.sin()),
      OPERATION("slice", x.mm(w).slice(1, -3, {}, 2)),
      OPERATION("sort", std::get<0>(x.sort(1, true)) + 2 * std::get<0>(x.sort(-1))),
      OPERATION("sqrt", x.abs().sqrt()),
      OPERATION("sub", x.sub(b(x), 3)),
      OPERATION("sum", x.gt(0).sum(1, true) + cube(x).sum({1, 2}).unsqueeze(1)),
      OPERATION("t", (x.t() * 2).t()),
      OPERATION("tanh", x.tanh()),
      OPERATION("to", whole(x).to(at::kFloat)),
      OPERATION("unsqueeze", x.unsqueeze(-1)),
      OPERATION("where", at::where(x.gt(0), x, b(x))),
      OPERATION("zeros_like", at::zeros_like(x) + 1)};
#undef OPERATION
}

Json write_all(const std::filesystem::path& folder) {
  const Tensor values = to_tensor(std::vector{-2.5, -1.0, -0.25, 0.0, 0.5, 1.0, 1.75});
  const Tensor x = at::cartesian_prod({values, values});
  Model model{.schema = {{{{"a"}, {}, 0, {}, -3, 3}, {{"b"}, {}, 0, {}, -3, 3}}, {{"y"}}},
              .calendar = chain({})};
  Json results = {{"a", to_vector<double>(x.select(1, 0))},
                  {"b", to_vector<double>(x.select(1, 1))}};
  for (const auto& [name, function] : operations()) {
    model.network = std::make_shared<ArchitopeModule>(
        box_partition({}, {}), std::make_shared<Lambda>(function), std::vector<ModulePtr>());
    export_model(model, folder / (name + ".onnx"), 0);
    results["expected"][name] = to_vector<double>(model.predict(x).values);
  }
  return results;
}

}  // namespace
}  // namespace architope

int main(int count, char** words) try {
  fmt::print("{}\n", architope::write_all(count > 1 ? words[1] : ".").dump());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
