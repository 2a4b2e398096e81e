#include <fmt/format.h>

#include "architope/error.h"
#include "architope/nn.h"
#include "base/random.h"
#include "nn/tensors.h"

namespace architope {
namespace {

/// [rows, d] -> [rows, d + s]
struct Convolution : Module {
  explicit Convolution(State state) : Module("convolution", std::move(state)) {}

  Tensor forward(const Tensor& x) override {
    const Tensor& taps = tensor("taps");
    const Tensor input = x.to(taps.scalar_type());
    const auto s = taps.size(0) - 1;
    Tensor sum = tensor("bias");
    for (int k = 0; k <= s; ++k) {
      sum = sum + at::constant_pad_nd(input, {k, s - k}) * taps.select(0, k);
    }
    return sum.relu();
  }
};

const bool kConvolutionRegistered = register_kind<Convolution>("convolution");

}  // namespace

ModulePtr sparse_convolution(int inputs, int outputs, int s, int depth, std::uint64_t seed) {
  if (s < 2 || s > inputs) {
    throw UsageError(fmt::format("Conv^s needs s from 2 to the {} inputs, not {}.", inputs, s));
  }
  std::vector<ModulePtr> stages;
  for (int l = 1; l <= depth; ++l) {
    // Biases start above 0: with one filter a layer, a dead position has no twin to stand in.
    State layer{
        .parameters = {{"taps", uniform({s + 1}, std::sqrt(3.0 / (s + 1)), derive_seed(seed, l))},
                       {"bias", at::full({inputs + l * s}, 0.1F)}}};
    stages.push_back(std::make_shared<Convolution>(std::move(layer)));
  }
  stages.push_back(
      std::make_shared<Dense>(DenseOptions{.widths = {inputs + depth * s, outputs}, .seed = seed}));
  return chain(std::move(stages));
}

}  // namespace architope
