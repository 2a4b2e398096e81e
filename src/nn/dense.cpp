#include "nn/dense.h"

#include <fmt/format.h>
#include <torch/csrc/jit/frontend/tracer.h>

#include "architope/error.h"
#include "base/names.h"
#include "base/random.h"
#include "nn/tensors.h"

namespace architope {
namespace {

std::string array_name(std::size_t index) {
  return fmt::format("{}{}", index % 2 == 0 ? "weight" : "bias", index / 2);
}

State dense_state(const std::vector<Tensor>& arrays, const DenseOptions& options) {
  State state{{{"activation", kActivationNames[static_cast<int>(options.activation)]},
               {"input_dropout", options.input_dropout},
               {"dropout", options.dropout}}};
  for (std::size_t i = 0; i < arrays.size(); ++i) state.parameters[array_name(i)] = arrays[i];
  return state;
}

std::vector<Tensor> initial_arrays(const DenseOptions& options) {
  const auto& widths = options.widths;
  TORCH_CHECK(widths.size() >= 2 && std::ranges::min(widths) > 0,
              "Dense: expected at least two widths, all positive, got ", widths);
  const bool paper = options.start == DenseOptions::Start::paper;
  std::vector<Tensor> arrays;
  for (std::size_t l = 0; l + 1 < widths.size(); ++l) {
    const bool output = l + 2 == widths.size();
    const double glorot = std::sqrt(6.0 / (widths[l] + widths[l + 1]));
    const double bound = !paper ? 1 / std::sqrt(widths[l]) : output ? glorot : 0.05;
    arrays.push_back(uniform({widths[l], widths[l + 1]}, bound, derive_seed(options.seed, 2 * l)));
    arrays.push_back(uniform({widths[l + 1]}, paper || output ? 0 : bound,
                             derive_seed(options.seed, 2 * l + 1)));
  }
  return arrays;
}

Tensor drop_units(const Tensor& x, std::uint64_t seed, int layer, double rate) {
  if (rate == 0) return x;
  const Tensor mask = at::empty(x.sizes(), at::kFloat);
  kernels::dropout_mask(seed, layer, x.size(0), x.size(1), rate, mask.data_ptr<float>());
  return x * mask.to(x.options());
}

const bool kDenseRegistered = register_kind<Dense>("dense");

}  // namespace

Activation parse_activation(const std::string& name) {
  if (const auto index = find_name(name, kActivationNames)) return static_cast<Activation>(*index);
  throw UsageError(
      fmt::format(R"(There is no activation "{}". {})", name, suggest(name, kActivationNames)));
}

Tensor activate(Activation activation, const Tensor& x) {
  switch (activation) {
    case Activation::sigmoid:
      return x.sigmoid();
    case Activation::tanh:
      return x.tanh();
    case Activation::relu:
      return x.relu();
    case Activation::silu:
      return at::silu(x);
    default:
      return x.clamp(-80, 80).exp();
  }
}

kernels::DenseShape shape_of(const Dense& network) {
  const DenseOptions& options = network.options();
  return {options.widths, options.activation, static_cast<float>(options.input_dropout),
          static_cast<float>(options.dropout)};
}

std::vector<float*> pointers_to(const std::vector<Tensor>& arrays) {
  std::vector<float*> pointers;
  for (const Tensor& array : arrays) {
    TORCH_CHECK(array.is_contiguous(), "Dense: expected contiguous parameters");
    pointers.push_back(array.data_ptr<float>());
  }
  return pointers;
}

bool may_fuse(const Tensor& x) {
  return x.is_cpu() && !at::GradMode::is_enabled() && !torch::jit::tracer::isTracing();
}

Dense::Dense(const DenseOptions& options) : Dense(dense_state(initial_arrays(options), options)) {
  options_.seed = options.seed;
}

Dense::Dense(const std::vector<Tensor>& arrays, Activation activation)
    : Dense(dense_state(arrays, {.activation = activation})) {}

Dense::Dense(State state) : Module("dense", std::move(state)) {
  options_.activation = parse_activation(settings().at("activation"));
  options_.input_dropout = settings().at("input_dropout");
  options_.dropout = settings().at("dropout");
  for (const double rate : {options_.input_dropout, options_.dropout}) {
    TORCH_CHECK(rate >= 0 && rate < 1, "Dense: expected dropout in [0, 1), got ", rate);
  }
  auto& widths = options_.widths;
  for (std::size_t i = 0; i == 0 || tensor(array_name(i)).defined(); i += 2) {
    const Tensor &weight = tensor(array_name(i)), &bias = tensor(array_name(i + 1));
    TORCH_CHECK(weight.defined() && bias.defined() && weight.dim() == 2 && bias.dim() == 1 &&
                    weight.numel() > 0 && bias.size(0) == weight.size(1) &&
                    (i == 0 || weight.size(0) == widths.back()),
                "Dense: layer ", i / 2, " needs weights [in, out] and biases [out]");
    if (i == 0) widths.push_back(weight.size(0));
    widths.push_back(weight.size(1));
    arrays_.insert(arrays_.end(), {weight, bias});
  }
}

Tensor Dense::forward(const Tensor& x) {
  const auto& widths = options_.widths;
  TORCH_CHECK(x.dim() == 2 && x.size(1) == widths[0], "Dense: expected [rows, ", widths[0],
              "], got ", x.sizes());
  Tensor h = x.to(arrays_[0].scalar_type());
  const bool dropping = is_training() && options_.input_dropout + options_.dropout > 0;
  if (may_fuse(h) && h.scalar_type() == at::kFloat && !dropping) {
    h = h.contiguous();
    Tensor out = at::empty({h.size(0), widths.back()}, at::kFloat);
    kernels::dense_forward(shape_of(*this), pointers_to(arrays_), h.data_ptr<float>(), h.size(0),
                           out.data_ptr<float>());
    return out;
  }
  const std::uint64_t seed = dropping ? options_.seed++ : 0;
  for (int l = 0; l + 1 < widths.size(); ++l) {
    if (l > 0) h = activate(options_.activation, h);
    if (dropping) h = drop_units(h, seed, l, l == 0 ? options_.input_dropout : options_.dropout);
    h = at::addmm(arrays_[2 * l + 1], h, arrays_[2 * l]);
  }
  return h;
}

}  // namespace architope
