#include "architope/nn.h"
#include "nn/fused.h"

namespace architope {
namespace {

struct Chain : Module {
  explicit Chain(State state) : Module("chain", std::move(state)) {}
  Tensor forward(const Tensor& x) override {
    Tensor h = x;
    for (const auto& stage : members()) h = stage->forward(h);
    return h;
  }
};

struct Concatenation : Module {
  explicit Concatenation(State state) : Module("concatenation", std::move(state)) {}
  Tensor forward(const Tensor& x) override {
    std::vector<Tensor> pieces;
    for (const auto& member : members()) pieces.push_back(member->forward(x));
    std::int64_t width = 0;
    for (const Tensor& piece : pieces) {
      if (!may_loop<float>(piece, 0) || piece.size(0) != x.size(0)) return at::cat(pieces, 1);
      width += piece.size(1);
    }
    Tensor joined = new_rows<float>(x.size(0), width);
    float* corner = joined.data_ptr<float>();
    for (const Tensor& piece : pieces) {
      const float* from = piece.const_data_ptr<float>();
      const std::int64_t rows = piece.size(0), own = piece.size(1);
      for (std::int64_t r = 0; r < rows; ++r) std::copy_n(from + r * own, own, corner + r * width);
      corner += rows > 0 ? own : 0;
    }
    return joined;
  }
};

struct Blend : Module {
  explicit Blend(State state)
      : Module("blend", std::move(state)), weights(settings().at("weights")) {
    TORCH_CHECK(!weights.empty() && weights.size() == members().size(),
                "blend: expected a weight for each of one or more members");
  }
  Tensor forward(const Tensor& x) override {
    Tensor sum = members()[0]->forward(x) * weights[0];
    for (std::size_t i = 1; i < weights.size(); ++i) {
      const Tensor term = members()[i]->forward(x);
      if (!may_loop<double>(term, 0) || !may_loop<double>(sum, 0) || term.sizes() != sum.sizes()) {
        sum = sum.add(term, weights[i]);
        continue;
      }
      const double* values = term.const_data_ptr<double>();
      for (double& total : std::span(sum.data_ptr<double>(), sum.numel()))
        total += weights[i] * *values++;
    }
    return sum;
  }
  std::vector<double> weights;
};

struct Constant : Module {
  explicit Constant(State state) : Module("constant", std::move(state)) {}
  Tensor forward(const Tensor& x) override {
    return at::zeros_like(x.slice(1, 0, 1)) + tensor("values");
  }
};

const bool kCompositionsRegistered =
    register_kind<Chain>("chain") && register_kind<Concatenation>("concatenation") &&
    register_kind<Blend>("blend") && register_kind<Constant>("constant");

}  // namespace

ModulePtr chain(std::vector<ModulePtr> stages) {
  return std::make_shared<Chain>(State{.children = std::move(stages)});
}

ModulePtr concatenate(std::vector<ModulePtr> members) {
  if (members.size() == 1) return members[0];
  return std::make_shared<Concatenation>(State{.children = std::move(members)});
}

ModulePtr blend(const std::vector<ModulePtr>& members, std::span<const double> weights) {
  TORCH_CHECK(members.size() == weights.size(), "blend: ", members.size(), " members but ",
              weights.size(), " weights");
  State state{{{"weights", Json::array()}}};
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (weights[i] == 0) continue;
    state.children.push_back(members[i]);
    state.settings["weights"].push_back(weights[i]);
  }
  if (state.settings["weights"] == Json::array({1.0})) return state.children[0];
  return std::make_shared<Blend>(std::move(state));
}

ModulePtr constant(const std::vector<double>& values) {
  return std::make_shared<Constant>(State{.buffers = {{"values", to_tensor(values)}}});
}

}  // namespace architope
