#include "nn/tensors.h"
#include "support/support.h"

namespace architope::test {
namespace {

TEST(Dense, EqualsItsFormulaAtEveryDepthAndActivation) {
  const std::map<Activation, std::function<Tensor(const Tensor&)>> formulas = {
      {Activation::sigmoid, [](const Tensor& h) { return 1 / (1 + (-h).exp()); }},
      {Activation::tanh, [](const Tensor& h) { return h.sinh() / h.cosh(); }},
      {Activation::relu, [](const Tensor& h) { return (h + h.abs()) / 2; }},
      {Activation::silu, [](const Tensor& h) { return h / (1 + (-h).exp()); }},
      {Activation::exp, [](const Tensor& h) { return h.exp(); }}};
  const Tensor x = uniform({33, 4}, 1, 1);
  for (const auto& [activation, formula] : formulas) {
    for (const std::vector<int>& widths : {std::vector{4, 2}, {4, 31, 1}, {4, 33, 32, 3}}) {
      Dense network(DenseOptions{.widths = widths, .activation = activation, .seed = 2});
      const auto& arrays = network.arrays();
      Tensor h = x.to(at::kDouble);
      for (std::size_t l = 0; l < arrays.size(); l += 2) {
        h = (l == 0 ? h : formula(h)).mm(arrays[l].to(at::kDouble)) + arrays[l + 1];
      }
      EXPECT_LT(gap(network.forward(x), h), 1e-5);
      EXPECT_LT(gap(forward_rows(network, x), h), 1e-5) << "on the fused kernels";
    }
  }
}

TEST(Dense, StartsAsThePaperDoes) {
  const Dense network(DenseOptions{.widths = {10, 590, 1}, .start = DenseOptions::Start::paper});
  const std::array bounds = {0.05, 0.0, std::sqrt(6.0 / 591), 0.0};
  for (int i = 0; i < 4; ++i) {
    const auto largest = network.arrays()[i].abs().max().item<double>();
    EXPECT_LE(largest, bounds[i] * 1.000001);
    EXPECT_GE(largest, bounds[i] * 0.98);
  }
}

TEST(Dense, DropoutIsInvertedAndForTrainingOnly) {
  for (const bool on_inputs : {true, false}) {
    Dense network(DenseOptions{.widths = {1, 1, 1},
                               .activation = Activation::relu,
                               .input_dropout = on_inputs ? 0.25 : 0,
                               .dropout = on_inputs ? 0 : 0.25});
    for (int i = 0; i < 4; ++i) network.arrays()[i].data().fill_(i % 2 == 0 ? 1 : 0);
    const Tensor x = at::ones({4000, 1}), y = network.forward(x);
    EXPECT_NEAR(y.eq(0).to(at::kDouble).mean().item<double>(), 0.25, 0.03);
    EXPECT_NEAR(y.max().item<double>(), 4.0 / 3, 1e-6);
    network.eval();
    EXPECT_EQ(gap(network.forward(x), x), 0);
  }
}

/// [d + s, d], with entry (i, j) the tap i - j.
Tensor toeplitz(const Tensor& taps, std::int64_t d) {
  const std::int64_t s = taps.size(0) - 1;
  Tensor matrix = at::zeros({d + s, d});
  for (int j = 0; j < d; ++j) matrix.select(1, j).narrow(0, j, s + 1).copy_(taps);
  return matrix;
}

TEST(SparseConvolution, EqualsItsToeplitzFormInValuesAndGradients) {
  for (const auto& [d, s, depth] : {std::tuple(2, 2, 1), {5, 2, 3}, {7, 4, 2}, {6, 6, 4}}) {
    const ModulePtr network = sparse_convolution(d, 2, s, depth, 11);
    ASSERT_EQ(network->members().size(), depth + 1);
    const Tensor x = uniform({40, d}, 1, 3);
    Tensor h = x;
    for (int l = 0; l < depth; ++l) {
      const auto parameters = network->members()[l]->named_parameters();
      const Tensor &taps = parameters["taps"], &bias = parameters["bias"];
      ASSERT_EQ(taps.numel(), s + 1);
      ASSERT_EQ(bias.numel(), d + (l + 1) * s);
      bias.data().add_(uniform(bias.sizes(), 0.2, l));
      h = (h.mm(toeplitz(taps, h.size(1)).t()) + bias).relu();
    }
    const auto& affine = dynamic_cast<Dense&>(*network->members().back()).arrays();
    ASSERT_EQ(affine.size(), 2);
    const Tensor expected = h.mm(affine[0]) + affine[1], actual = network->forward(x);
    EXPECT_LT(gap(actual, expected), 1e-5);

    // The two gradients cancel if they are equal.
    actual.square().mean().backward({}, true);
    ASSERT_GT(network->parameters()[1].grad().abs().max().item<double>(), 1e-4);
    (-expected.square().mean()).backward();
    for (const Tensor& parameter : network->parameters()) {
      EXPECT_LT(parameter.grad().abs().max().item<double>(), 1e-5);
    }
  }
}

TEST(SparseConvolution, RefusesAnSOutsideTwoToTheInputs) {
  for (const int s : {1, 6}) {
    EXPECT_THAT(refusal<UsageError>([&] { sparse_convolution(5, 1, s, 2, 0); }),
                HasSubstr("from 2 to the 5 inputs"));
  }
}

TEST(Composition, ChainsConcatenatesAndBlends) {
  const auto dense = [](int inputs, std::uint64_t seed) -> ModulePtr {
    return std::make_shared<Dense>(DenseOptions{.widths = {inputs, 2}, .seed = seed});
  };
  const ModulePtr f = dense(3, 1), g = dense(3, 2), h = dense(2, 3);
  const Tensor x = uniform({9, 3}, 1, 4), fx = f->forward(x), gx = g->forward(x);
  EXPECT_EQ(gap(chain({f, h})->forward(x), h->forward(fx)), 0);
  EXPECT_EQ(gap(concatenate({f, g})->forward(x), at::cat({fx, gx}, 1)), 0);
  // `h` takes two inputs, so it would throw if its weight of 0 did not leave it out.
  EXPECT_LT(gap(blend({f, h, g}, std::array{0.25, 0.0, 0.75})->forward(x), fx / 4 + gx * 0.75),
            1e-6);
}

}  // namespace
}  // namespace architope::test
