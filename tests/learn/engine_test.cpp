#include <fmt/ranges.h>

#include "base/threads.h"
#include "learn/engine.h"
#include "nn/dense.h"
#include "nn/tensors.h"
#include "support/targets.h"

namespace architope::test {
namespace {

using enum Activation;

constexpr double kFloatEpsilon = 0x1p-24, kBf16Epsilon = 0x1p-9;
const TaskPtr kMse = make_task("mse");

struct Case {
  std::vector<int> widths;
  Activation activation = sigmoid;
  TaskPtr loss = kMse;
  int rows = 37;
  double dropout = 0, input_dropout = 0;
  bool weighted = false;
  bool sparse_inputs = false, sparse_units = false;
  bool exact_in_bf16 = false;
  int embedding = 0;  ///< If positive, the size of the vectors of a label and of a number.
};

/// A case's network and rows. The batch takes every other row, backwards.
struct Bench {
  explicit Bench(const Case& c)
      : given(c),
        network(std::make_shared<Dense>(
            DenseOptions{c.widths, c.activation, c.input_dropout, c.dropout})),
        x(uniform({2 * c.rows, c.widths.front()}, 1, 1)),
        y(uniform({2 * c.rows, c.widths.back()}, 0.5, 2)),
        weights(uniform({2 * c.rows}, 1, 3) + 1) {
    const at::NoGradGuard no_gradient;
    const auto& arrays = network->arrays();
    if (c.sparse_inputs) x = x * (x.abs() > 0.92);
    for (std::size_t i = 1; c.sparse_units && i + 1 < arrays.size(); i += 2) {
      arrays[i].sub_(i == 1 ? 0.45 : 0.1);
    }
    for (const Tensor& tensor : {x, arrays[0]}) {
      if (c.exact_in_bf16) tensor.copy_(tensor.to(at::kBFloat16));
    }
    if (c.embedding > 0) {
      const Tensor draws = uniform({2 * c.rows, 2}, 0.6, 4) + 0.5;  // A few lie outside the tables.
      x = at::cat(
          {x.slice(1, 2 * c.embedding), (draws.slice(1, 0, 1) * 50).floor(), draws.slice(1, 1)}, 1);
      const kernels::Embedding embedding{{{0, 0, 50, 1, 0.5}, {1, 50, 41, 40, 0.3}, {1, 91, 5, 4}},
                                         c.embedding};
      whole = std::make_shared<Embedded>(embedding, network, uniform({96, c.embedding}, 1, 5));
    }
    for (int r = c.rows; r-- > 0;) rows.push_back(2 * r);
  }

  /// The parameters after `steps`, then Adam's moments.
  [[nodiscard]] std::vector<Tensor> after(int steps, const kernels::AdamStep& adam,
                                          const Hardware& hardware) const {
    const Call call;
    const auto own = whole->copy();
    const auto engine =
        make_engine(hardware, {own, given.loss, static_cast<int>(x.size(1)), given.widths.back()});
    for (int step = 0; step < steps; ++step) {
      // A shorter batch follows a longer one, whose rows it must not see.
      engine->step({x.data_ptr<float>(), y.data_ptr<float>(),
                    given.weighted ? weights.data_ptr<float>() : nullptr,
                    std::span(rows).subspan(step % 2 * rows.size() / 3), 7U + step},
                   adam);
    }
    std::vector<Tensor> tensors = engine->pause();
    const std::vector<Tensor> parameters = Trainable(own).parameters;
    tensors.insert(tensors.begin(), parameters.begin(), parameters.end());
    return tensors;
  }

  /// With no memory and no movement, the first moments are the last step's gradients.
  [[nodiscard]] std::vector<Tensor> gradients(int steps, const Hardware& hardware) const {
    const std::vector<Tensor> all = after(steps, {.beta1 = 0}, hardware);
    return {all.begin() + all.size() / 3, all.end() - all.size() / 3};
  }

  Case given;
  std::shared_ptr<Dense> network;
  ModulePtr whole = network;
  Tensor x, y, weights;
  Rows rows;
};

void expect_close(const std::vector<Tensor>& actual, const std::vector<Tensor>& expected,
                  double tolerance) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const auto size = expected[i].abs().max().item<double>();
    EXPECT_GT(size, 0) << "array " << i;
    EXPECT_LE(gap(actual[i], expected[i]), tolerance * size) << "array " << i;
  }
}

/// Sums of a few hundred terms cancel to a tenth of their size, and err by a few epsilons each.
void expect_autograds_gradients(const Case& c, Precision precision = Precision::fp32,
                                double tolerance = 512 * kFloatEpsilon) {
  SCOPED_TRACE(fmt::format("{} {}, loss {}, {} rows", fmt::join(c.widths, "-"),
                           kActivationNames[static_cast<int>(c.activation)], c.loss->name(),
                           c.rows));
  const Bench bench(c);
  for (const int steps : {1, 2}) {
    const auto expected = bench.gradients(steps, {EngineKind::libtorch});
    on_each_target([&] {
      expect_close(bench.gradients(steps, {.precision = precision}), expected, tolerance);
    });
  }
}

TEST(FusedEngine, GradientsAreAutogradsAtRaggedSizes) {
  for (const int width : {1, 7, 16, 31, 32, 33, 65, 113}) {
    for (const int rows : {1, 15, 37}) {
      expect_autograds_gradients({{10, width, 1}, sigmoid, kMse, rows});
      expect_autograds_gradients({{width, 19, width, 2}, tanh, kMse, rows});
    }
  }
}

TEST(FusedEngine, GradientsAreAutogradsForEveryActivationAndDepth) {
  for (const Activation activation : {sigmoid, tanh, relu, silu, exp}) {
    expect_autograds_gradients({{5, 3}, activation});
    expect_autograds_gradients({{5, 67, 1}, activation});
    expect_autograds_gradients({{5, 33, 18, 9, 1}, activation});
    expect_autograds_gradients({{5, 33, 18, 5}, activation});
  }
}

TEST(FusedEngine, GradientsAreAutogradsForEveryLossWithAndWithoutWeights) {
  for (const bool weighted : {false, true}) {
    for (const TaskPtr& loss :
         {make_task("mae"), kMse, make_task("huber:0.3"), make_task("quantile:0.8")}) {
      expect_autograds_gradients({.widths = {4, 21, 1}, .loss = loss, .weighted = weighted});
      expect_autograds_gradients({.widths = {4, 21, 3}, .loss = loss, .weighted = weighted});
    }
  }
}

TEST(FusedEngine, EmbeddingsHaveAutogradsGradientsAndSparseUpdates) {
  for (const int size : {1, 4, 8, 15, 17}) {
    const int inputs = 2 * size + 3;
    expect_autograds_gradients({.widths = {inputs, 1}, .embedding = size});
    expect_autograds_gradients(
        {.widths = {inputs, 21, 1}, .rows = 300, .input_dropout = 0.2, .embedding = size});
    expect_autograds_gradients(
        {.widths = {inputs, 40, 33, 2}, .activation = silu, .embedding = size},
        Precision::automatic, 8 * kBf16Epsilon);

    const Bench bench({.widths = {inputs, 21, 1}, .embedding = size});
    const kernels::AdamStep adam{.size = 0.01F, .shrink = 0.99F, .epsilon = 1e-4F};
    const auto expected = bench.after(8, adam, {EngineKind::libtorch});
    const Tensor moved = expected[4].ne(Trainable(bench.whole).parameters[4]).any(1);
    ASSERT_TRUE(moved.any().item<bool>() && !moved.all().item<bool>());
    on_each_target([&] {
      expect_close(bench.after(8, adam, {.precision = Precision::fp32}), expected, 2e-4);
      expect_close({forward_rows(*bench.whole, bench.x)}, {bench.whole->forward(bench.x)}, 1e-5);
    });
  }
}

TEST(FusedEngine, DropoutDropsTheUnitsThatAutogradDoes) {
  for (const Activation activation : {sigmoid, tanh, relu, silu, exp}) {
    expect_autograds_gradients({{9, 35, 1}, activation, kMse, 37, 0, 0.3});
    expect_autograds_gradients({{9, 35, 20, 1}, activation, kMse, 37, 0.25});
    expect_autograds_gradients({{9, 35, 2}, activation, kMse, 300, 0.25, 0.1});
  }
}

TEST(FusedEngine, GradientsAreAutogradsAcrossBlocksOfRowsAndOfDepth) {
  expect_autograds_gradients({{3, 20, 1}, sigmoid, kMse, 601});
  expect_autograds_gradients({{530, 270, 40, 1}, tanh, kMse, 270});
  expect_autograds_gradients({{10, 5000, 1}, tanh, kMse, 75});
}

TEST(FusedEngine, SkippingZerosLeavesTheGradientsAsTheyAre) {
  expect_autograds_gradients({.widths = {301, 210, 1}, .rows = 300, .sparse_inputs = true});
  expect_autograds_gradients(
      {.widths = {100, 140, 99, 1}, .activation = relu, .rows = 300, .sparse_units = true});
}

TEST(FusedEngine, Bf16GradientsAreWithinItsRoundingOfAutograds) {
  // A gradient has passed through up to four products, each of two rounded factors.
  const auto expect = [](const Case& c, double tolerance = 8 * kBf16Epsilon) {
    expect_autograds_gradients(c, Precision::automatic, tolerance);
  };
  for (const int width : {32, 33, 47, 64, 81}) expect({{width, 65, width, 1}, tanh, kMse, 37});
  expect({{40, 70, 33, 3}, silu, kMse, 301, 0.2, 0.1});
  expect({{530, 270, 40, 1}, tanh, kMse, 270});
  expect({.widths = {301, 210, 1}, .activation = tanh, .rows = 301, .sparse_inputs = true});
  // Rounding would switch units near 0 on or off, so these sums have none.
  expect({.widths = {101, 140, 1},
          .activation = relu,
          .rows = 301,
          .sparse_units = true,
          .exact_in_bf16 = true});
}

TEST(FusedEngine, ShallowNetworksHaveAutogradsGradientsAtEitherPrecision) {
  for (int inputs = 1; inputs <= 13; ++inputs) {
    const Case c{{inputs, 40 + inputs, 1},
                 std::array{sigmoid, tanh, relu, exp}[inputs % 4],
                 kMse,
                 253 + inputs};
    expect_autograds_gradients(c);
    expect_autograds_gradients(c, Precision::automatic, 8 * kBf16Epsilon);
  }
}

TEST(FusedEngine, FewInputsAreNeverRoundedOnTheWayForward) {
  // The output layer's gradient depends on the forward pass alone.
  for (const Case& c : {Case{{10, 200, 1}}, Case{{31, 200, 31, 1}}}) {
    const Bench bench(c);
    const auto rounded = bench.gradients(1, {});
    const auto exact = bench.gradients(1, {.precision = Precision::fp32});
    expect_close({rounded.end() - 2, rounded.end()}, {exact.end() - 2, exact.end()}, 0);
  }
}

TEST(FusedEngine, WeightsAndMomentsAfterSeveralStepsAreAutograds) {
  // A large epsilon, or a gradient near 0 would turn its own rounding into a whole step.
  const kernels::AdamStep adam{.size = 0.01F, .shrink = 0.99F, .epsilon = 1e-4F};
  for (const Case& c : {Case{{10, 50, 1}}, Case{{6, 33, 17, 2}, silu, kMse, 70, 0.1}}) {
    const Bench bench(c);
    const auto expected = bench.after(8, adam, {EngineKind::libtorch});
    on_each_target([&] {
      expect_close(bench.after(8, adam, {.precision = Precision::fp32}), expected, 2e-4);
    });
  }
}

std::vector<Case> predicted_cases() {
  std::vector<Case> cases = {
      {{7, 2}},
      {.widths = {300, 210, 1}, .sparse_inputs = true},
      {.widths = {40, 128, 128, 1}, .activation = relu, .sparse_units = true}};
  for (const Activation activation : {sigmoid, tanh, relu, silu, exp}) {
    cases.push_back({{10, 81, 1}, activation});
    cases.push_back({{3, 32, 17, 3}, activation});
  }
  for (Case& c : cases) c.rows = 150;
  return cases;
}

TEST(FusedForward, OutputsAreAutograds) {
  for (const Case& c : predicted_cases()) {
    const Bench bench(c);
    const Tensor expected = bench.network->forward(bench.x);
    ASSERT_TRUE(expected.requires_grad());
    on_each_target([&] {
      expect_close({forward_rows(*bench.network, bench.x)}, {expected}, 64 * kFloatEpsilon);
    });
  }
}

TEST(FusedForward, RowDoesNotDependOnItsNeighbours) {
  for (const Case& c : predicted_cases()) {
    const Bench bench(c);
    // Dense rows among sparse ones: a block may skip zeros where one of its rows alone does not.
    bench.x.narrow(0, 1, 3).add_(0.5);
    on_each_target([&] {
      const Tensor whole = forward_rows(*bench.network, bench.x);
      for (const auto& [first, count] : {std::pair{0, 1}, {2, 1}, {1, 3}, {5, 15}, {299, 1}}) {
        const Tensor alone = forward_rows(*bench.network, bench.x.narrow(0, first, count));
        EXPECT_EQ(gap(alone, whole.narrow(0, first, count)), 0);
      }
    });
  }
}

TEST(FusedForward, ActivationsAreAccurateAndSaturate) {
  const Tensor extremes = to_tensor<float>({-1e30F, -1e9F, -200, 200, 1e9F, 1e30F});
  const Tensor x = at::cat({at::linspace(-30, 30, 4001), extremes}).unsqueeze(1);
  for (const Activation activation : {sigmoid, tanh, silu, exp}) {
    Dense unit({at::ones({1, 1}), at::zeros({1}), at::ones({1, 1}), at::zeros({1})}, activation);
    const Tensor expected = activate(activation, x.to(at::kDouble));
    const Tensor scale = expected.abs().clamp_min(1) *
                         (activation == exp ? 1 + x.abs().clamp_max(80) : at::ones({1}));
    on_each_target([&] {
      EXPECT_LT(gap(forward_rows(unit, x) / scale, expected / scale), 8 * kFloatEpsilon)
          << kActivationNames[static_cast<int>(activation)];
    });
  }
}

TEST(Dropout, KeepsTheStatedShareWhateverTheTarget) {
  Tensor first;
  on_each_target([&] {
    const Tensor mask = at::empty({500, 77});
    kernels::dropout_mask(3, 1, 500, 77, 0.25F, mask.data_ptr<float>());
    if (!first.defined()) first = mask;
    EXPECT_EQ(gap(mask, first), 0);
  });
  EXPECT_NEAR(first.eq(0).to(at::kDouble).mean().item<double>(), 0.25, 0.01);
  EXPECT_LT(gap(first.mean(0), at::ones({77})), 0.12);
}

}  // namespace
}  // namespace architope::test
