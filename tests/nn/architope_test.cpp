#include <torch/nn/modules/linear.h>

#include "nn/archive.h"
#include "nn/tensors.h"
#include "partition/boxes.h"
#include "support/support.h"

namespace architope::test {
namespace {

using Architope = std::shared_ptr<ArchitopeModule>;

ModulePtr small_dense(std::uint64_t seed, Activation activation = Activation::sigmoid) {
  return std::make_shared<Dense>(
      DenseOptions{.widths = {3, 5, 2}, .activation = activation, .seed = seed});
}

/// One part between each two `cuts` of a column.
PartitionPtr bands(int column, const std::vector<double>& cuts) {
  std::vector<Box> boxes;
  for (std::size_t i = 1; i < cuts.size(); ++i) {
    boxes.push_back({"band" + std::to_string(i), {{column, cuts[i - 1], cuts[i]}}});
  }
  return box_partition(boxes, {{{"a"}}, {{"b"}}, {{"c"}}});
}

const std::vector<double> kBandCuts = {-1, -0.4, 0.1, 0.6};

/// Three families, betas that are not 1, and the rows from 0.6 up in no part.
Architope mixed_architope() {
  auto whole = std::make_shared<ArchitopeModule>(
      bands(0, kBandCuts), small_dense(1),
      std::vector{small_dense(2, Activation::tanh), sparse_convolution(3, 2, 2, 2, 3),
                  small_dense(4, Activation::silu)});
  whole->betas().data().copy_(to_tensor<float>({0.5, 2, -1, 3}));
  return whole;
}

Tensor cube_rows(int count) { return uniform({count, 3}, 1, 7).to(at::kDouble); }

/// Definition 2.1 as it is written: every network on every row, times an indicator.
Tensor masked_sum(const ArchitopeModule& whole, const Tensor& x) {
  const Tensor a = x.slice(1, 0, 1);
  Tensor sum = whole.betas()[0] * a.ge(kBandCuts.back()) * whole.fallback()->forward(x);
  for (int i = 0; i < 3; ++i) {
    const Tensor inside = a.ge(kBandCuts[i]).logical_and(a.lt(kBandCuts[i + 1]));
    sum = sum + whole.betas()[i + 1] * inside * whole.parts()[i]->forward(x);
  }
  return sum;
}

Tensor gradient_of(const Module& module) {
  std::vector<Tensor> pieces;
  for (const Tensor& p : module.parameters()) {
    pieces.push_back((p.grad().defined() ? p.grad() : at::zeros_like(p)).flatten());
  }
  return at::cat(pieces);
}

TEST(ArchitopeModule, EqualsTheMaskedSumInValuesAndGradients) {
  const Architope routed = mixed_architope(), masked = mixed_architope();
  const Tensor x = cube_rows(200).requires_grad_(), twin = cube_rows(200).requires_grad_();
  const Tensor actual = routed->forward(x), expected = masked_sum(*masked, twin);
  EXPECT_LT(gap(actual, expected), 1e-6);
  actual.square().mean().backward();
  expected.square().mean().backward();
  EXPECT_LT(gap(gradient_of(*routed), gradient_of(*masked)), 1e-5);
  EXPECT_LT(gap(x.grad(), twin.grad()), 1e-6);
  EXPECT_GT(routed->betas().grad().abs().min().item<double>(), 1e-5);
  EXPECT_LT(gap(forward_rows(*routed, x), expected), 1e-5) << "on the fused kernels";
}

TEST(ArchitopeModule, RowsOfAPartMoveOnlyThatPart) {
  for (int part = 0; part < 4; ++part) {
    const Architope whole = mixed_architope();
    const Tensor x = cube_rows(100), a = x.select(1, 0);
    const Tensor own = a.ge(kBandCuts[part]).logical_and(a.lt(part < 3 ? kBandCuts[part + 1] : 1));
    (whole->forward(x).square().sum(1) * own).sum().backward();
    auto networks = whole->parts();
    networks.push_back(whole->fallback());
    for (int i = 0; i < 4; ++i) {
      EXPECT_EQ(gradient_of(*networks[i]).ne(0).any().item<bool>(), i == part) << part << i;
      EXPECT_EQ(whole->betas().grad()[(i + 1) % 4].item<double>() != 0, i == part) << part << i;
    }
  }
}

TEST(ArchitopeModule, LossIsTheSumOfTheLossesOfTheParts) {
  const Architope whole = mixed_architope();
  const Tensor x = cube_rows(300), y = uniform({300, 2}, 1, 9);
  const Tensor part = whole->partition()->forward(x);
  double sum = 0;
  for (int i = -1; i < 3; ++i) {
    const Tensor rows = part.eq(i).nonzero().select(1, 0);
    ASSERT_GT(rows.size(0), 20);
    const ModulePtr network = i < 0 ? whole->fallback() : whole->parts()[i];
    const Tensor own = whole->betas()[i + 1] * network->forward(x.index_select(0, rows));
    sum += (own - y.index_select(0, rows)).abs().sum().item<double>();
  }
  EXPECT_NEAR((whole->forward(x) - y).abs().sum().item<double>(), sum, 1e-5 * sum);
}

TEST(ArchitopeModule, OnePartIsThePlainNetwork) {
  const ModulePtr network = small_dense(1);
  const Tensor x = cube_rows(50);
  EXPECT_EQ(gap(ArchitopeModule(bands(0, {-2, 2}), small_dense(2), {network}).forward(x),
                network->forward(x)),
            0);
  EXPECT_EQ(gap(ArchitopeModule(bands(0, {}), network, {}).forward(x), network->forward(x)), 0);
}

TEST(ArchitopeModule, PartsAndBatchesMayBeEmpty) {
  const Architope whole = mixed_architope();
  for (const double a : {-0.9, -0.2, 0.3, 0.8}) {
    const Tensor x = cube_rows(4);
    x.select(1, 0).fill_(a);
    EXPECT_LT(gap(whole->forward(x), masked_sum(*whole, x)), 1e-6) << a;
    x[0][0].fill_(0.9);
    EXPECT_LT(gap(whole->forward(x), masked_sum(*whole, x)), 1e-6) << a;
  }
  EXPECT_EQ(whole->forward(cube_rows(0)).sizes(), at::IntArrayRef({0, 2}));
  EXPECT_EQ(forward_rows(*whole, cube_rows(0)).sizes(), at::IntArrayRef({0, 2}));
}

TEST(ArchitopeModule, RowOutsideEveryPartGoesToTheFallback) {
  const Tensor x = to_tensor<double>({-0.5, 0, 0, 0.5, 0, 0, 7, 0, 0, NAN, 0, 0}).view({4, 3});
  ArchitopeModule whole(bands(0, {-1, 0, 1}), chain({constant({9})}), {nullptr, constant({2})});
  EXPECT_EQ(to_vector<double>(whole.forward(x)), std::vector<double>({9, 2, 9, 9}));
}

TEST(ArchitopeModule, TableOfConstantsEqualsTheirDispatch) {
  const auto made = [](const ModulePtr& fallback) {
    auto whole = std::make_shared<ArchitopeModule>(
        bands(0, kBandCuts), fallback,
        std::vector<ModulePtr>{constant({1, 2}), nullptr, constant({3, 4})});
    whole->betas().data().copy_(to_tensor<float>({0.5, 2, -1, 3}));
    return whole;
  };
  const Architope table = made(constant({5, 6})), routed = made(chain({constant({5, 6})}));
  const Tensor x = cube_rows(60);
  EXPECT_EQ(gap(table->forward(x), routed->forward(x)), 0);
  for (const Architope& whole : {table, routed}) whole->forward(x).sum().backward();
  EXPECT_EQ(gap(table->betas().grad(), routed->betas().grad()), 0);
}

TEST(ArchitopeModule, NestsInAnArchitope) {
  const Architope inner = mixed_architope();
  const ModulePtr other = small_dense(8);
  ArchitopeModule outer(bands(1, {-1, 0}), other, {inner});
  const Tensor x = cube_rows(120), y = outer.forward(x);
  EXPECT_LT(gap(y, at::where(x.slice(1, 1, 2) < 0, masked_sum(*inner, x), other->forward(x))),
            1e-6);
  y.sum().backward();
  EXPECT_TRUE(gradient_of(*inner->parts()[1]).ne(0).any().item<bool>());
  const Archive saved{.modules = {{"outer", outer.copy()}}};
  EXPECT_EQ(gap(unpack(pack(saved)).modules.at("outer")->forward(x), y), 0);
}

TEST(ArchitopeModule, CloneIsEqualAndIndependent) {
  const Architope whole = mixed_architope();
  const auto twin = std::dynamic_pointer_cast<ArchitopeModule>(whole->clone());
  const Tensor x = cube_rows(60), before = whole->forward(x);
  EXPECT_EQ(gap(twin->forward(x), before), 0);
  for (const Tensor& parameter : twin->parameters()) parameter.data().add_(1);
  EXPECT_GT(gap(twin->forward(x), before), 0.1);
  EXPECT_EQ(gap(whole->forward(x), before), 0);
}

TEST(ArchitopeModule, SavesAndLoadsWithItsBetasAndParts) {
  const Architope whole = mixed_architope();
  const auto opened = std::dynamic_pointer_cast<ArchitopeModule>(
      unpack(pack({.modules = {{"whole", whole}}})).modules.at("whole"));
  EXPECT_EQ(gap(opened->forward(cube_rows(60)), whole->forward(cube_rows(60))), 0);
  EXPECT_EQ(opened->partition()->rule(1), "-0.4 <= a < 0.1");
  EXPECT_EQ(opened->parameters().size(), whole->parameters().size());
}

TEST(ArchitopeModule, TakesAnyTorchModule) {
  torch::nn::Linear linear(3, 2);
  ArchitopeModule whole(bands(0, {-2, 2}), small_dense(1), {wrap(linear)});
  const Tensor x = cube_rows(10).to(at::kFloat);
  EXPECT_EQ(gap(whole.forward(x), linear->forward(x)), 0);
  EXPECT_EQ(gap(whole.copy()->forward(x), linear->forward(x)), 0);
}

TEST(ArchitopeModule, RefusesTheWrongNumberOfParts) {
  EXPECT_THAT(refusal<c10::Error>([] { ArchitopeModule(bands(0, kBandCuts), small_dense(1), {}); }),
              HasSubstr("one module for each part"));
}

}  // namespace
}  // namespace architope::test
