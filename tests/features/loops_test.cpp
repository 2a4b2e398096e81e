#include <hwy/targets.h>

#include "features/transforms.h"
#include "nn/tensors.h"
#include "support/support.h"

namespace architope::test {
namespace {

/// Where gradients may be asked for, a module runs its definition; elsewhere, its loop.
void expect_twins_agree(const ModulePtr& module, const Tensor& x, double tolerance) {
  const Tensor defined = module->forward(x);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const Tensor looped = forward_rows(*module, x);
    EXPECT_LE(gap(looped, defined), tolerance) << module->kind() << " " << hwy::TargetName(target);
    EXPECT_EQ(gap(forward_rows(*module, x.slice(0, 7, 8)), looped.slice(0, 7, 8)), 0);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(FeatureLoops, EqualTheirDefinitionsAtRaggedSizes) {
  Tensor x = uniform({50, 3}, 4, 1).round().to(at::kDouble);
  x.index_put_({at::arange(0, 50, 6), 1}, NAN);
  expect_twins_agree(
      scaler({{1, 1, 2, 0.5, -2, 3}, {2, 0, 1, 0, -1, 9, true, 2}}, {.soft_clip = 3}), x, 1e-6);
  expect_twins_agree(missing_flags({1, 0}), x, 0);
  expect_twins_agree(lookup({1, 2}, {uniform({5, 1}, 1, 7), uniform({3, 1}, 1, 8)}), x, 0);
  expect_twins_agree(
      ranks({{-1, 1}, {-3, 0, 0.5, 2}, to_vector<double>(at::linspace(-2, 2, kRankEdges))}),
      uniform({50, 3}, 4, 9), 1e-6);
  expect_twins_agree(indicators({1, 1, 2}, {0, 2, -1}, 0.5), x, 0);
  expect_twins_agree(concatenate({missing_flags({1, 0}), indicators({2}, {1}, 1)}), x, 0);
  expect_twins_agree(
      blend({constant({1, 2}), scaler({{0}, {2}}, {.keep_double = true})}, {{0.3, 0.7}}), x, 1e-15);
  for (const int size : {1, 15, 16, 17, 33}) {
    std::vector<int> columns = all_rows(size);
    std::ranges::reverse(columns);
    const Tensor lows = uniform({size}, 1, 2);
    expect_twins_agree(ramps(columns, to_vector<double>(lows), to_vector<double>(lows + 0.7), 2),
                       uniform({50, size}, 2, 3), 1e-6);
    expect_twins_agree(waves(uniform({2, size}, 1e4, 4).to(at::kDouble), 1),
                       uniform({50, 2}, 3, 5).to(at::kDouble), 1e-6);
  }
  for (const double power : {0.0, 0.5, 1.0}) {
    const Tensor one = at::ones({2}, at::kDouble);
    expect_twins_agree(target_unscaler({power, one, one * 2, one * 3, one * -2, one * 20}),
                       uniform({50, 2}, 2, 6), 1e-12);
  }
}

}  // namespace
}  // namespace architope::test
