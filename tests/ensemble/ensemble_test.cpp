#include <set>
#include "base/random.h"
#include "ensemble/metric.h"
#include "ensemble/mixture.h"
#include "ensemble/pooling.h"
#include "ensemble/portfolio.h"
#include "nn/neighbours.h"
#include "support/support.h"

namespace architope::test {
namespace {

TEST(Mixture, ErrorsThatCancelShareTheWeightAndABadMemberGetsNone) {
  const Dataset data{{}, at::zeros({200, 1}, at::kDouble), uniform({200, 1}, 1, 1).to(at::kDouble)};
  const Rows rows = all_rows(200);
  const Tensor error = uniform({200, 1}, 1, 2).to(at::kDouble);
  const Objective objective(make_task("mae"), data, rows);
  EXPECT_THAT(greedy_weights(objective, {data.y + error, data.y + 9, data.y - error}, rows),
              testing::ElementsAre(0.5, 0, 0.5));
}

TEST(Mixture, AFoldIsScoredWithWeightsFromTheOtherFolds) {
  const Dataset data{{}, at::zeros({4, 1}, at::kDouble), at::arange(4, at::kDouble).unsqueeze(1)};
  const Objective objective(make_task("mae"), data, all_rows(4));
  const Validation validation{
      nullptr,
      &objective,
      {std::make_shared<Fold>(Fold{{2, 3}, {0, 1}}), std::make_shared<Fold>(Fold{{0, 1}, {2, 3}})}};
  // Each member is exact on one fold and off by 1 on the other.
  const auto member = [&](double first, double second) {
    const ModulePtr module = constant({first});
    return Validated{
        module, {module, module}, {data.y.slice(0, 0, 2) + first, data.y.slice(0, 2) + second}};
  };
  EXPECT_EQ(held_error(mix({member(0, 1), member(1, 0)}, validation), validation), 1);
}

TEST(Mixture, OnFewRowsEqualMembersKeepTheirShares) {
  const Dataset data{{}, at::zeros({60, 1}, at::kDouble), uniform({60, 1}, 1, 1).to(at::kDouble)};
  const Rows rows = all_rows(60);
  const Objective objective(make_task("mse"), data, rows);
  std::vector<Tensor> members(6);
  for (int i = 0; i < 6; ++i) members[i] = uniform({60, 1}, 0.1, i + 2).to(at::kDouble);
  const std::vector<int> once = greedy_order(objective, members, rows, 16);
  const auto top =
      std::ranges::max(indices(6), {}, [&](int i) { return std::ranges::count(once, i); });
  EXPECT_LT(greedy_weights(objective, members, rows)[top],
            0.8 * std::ranges::count(once, top) / once.size());
}

TEST(Pooling, EveryClusterHasThreePointsOrMoreAndNearPointsShareOne) {
  // Each value is a power of 2, so a cluster's mean shows its members.
  const Tensor line = at::arange(23, at::kFloat);
  const Cloud clusters = pooled({(line + (line / 4).floor() * 9).unsqueeze(1), at::exp2(line)});
  EXPECT_THAT(
      to_vector<float>(clusters.values),
      testing::ElementsAre(3.75, 60, 960, 15'360, 245'760, testing::FloatEq(7 * 1'048'576 / 3.0)));
}

TEST(Portfolio, HasEveryLearnerEarlyAndSuitsTablesOfAnySize) {
  const Dataset data{
      {{{"x"}}}, at::zeros({300'000, 1}, at::kDouble), at::zeros({300'000, 1}, at::kDouble)};
  for (const int rows : {2, 300'000}) {
    const auto candidates = suited_candidates(stored_portfolio(*make_task("mse")), data,
                                              all_rows(rows), make_task("mse"), true);
    ASSERT_EQ(candidates.size(), plan_for(Effort::thorough).candidates);
    std::set<std::string> families;
    for (const Candidate& own :
         std::span(candidates).first(plan_for(Effort::standard).candidates)) {
      families.insert(own.family);
      EXPECT_EQ(own.loss->name(), "mse");
      EXPECT_FALSE(fills_in_dates(own));
    }
    EXPECT_THAT(families, testing::IsSupersetOf({"dense", "trees", "second-order"}));
  }
}

TEST(Mixture, AModuleThatBlendsShareRunsOnce) {
  const ModulePtr shared = constant({1}), other = constant({10});
  const ModulePtr flat = flat_blend({blend({shared, other}, {{0.5, 0.5}}), shared}, {{0.4, 0.6}});
  EXPECT_EQ(flat->members().size(), 2);
  EXPECT_DOUBLE_EQ(flat->forward(at::zeros({1, 1}, at::kDouble)).item<double>(), 2.8);
}

TEST(Neighbours, EqualTheSumOverAllPointsAndFadeFarFromThem) {
  const Tensor points = uniform({3000, 2}, 200, 1), values = uniform({3000}, 1, 2);
  Neighbours module(chain({}), points, values, 0.1);
  const Tensor queries = points.slice(0, 0, 200) + uniform({200, 2}, 1, 3);
  const Tensor weights = closeness((queries.unsqueeze(1) - points).square().sum(2));
  const Tensor expected = shrunk_mean(weights, values, at::full({1}, 0.1));
  ASSERT_GT(expected.abs().mean().item<double>(), 0.2);
  EXPECT_LT(gap(module.forward(queries), expected), 1e-5);
  {
    const at::NoGradGuard fused;
    EXPECT_LT(gap(module.forward(queries), expected), 1e-5);
  }
  EXPECT_EQ(module.forward(at::full({1, 2}, 1e4)).item<double>(), 0);
}

TEST(Neighbours, ManyEqualPointsMakeOneCell) {
  Neighbours module(chain({}), at::ones({500, 3}), at::full({500}, 2.0), 1e-9);
  EXPECT_NEAR(module.forward(at::ones({1, 3})).item<double>(), 2, 1e-6);
}

TEST(Metric, StretchesTheAxisAlongWhichResidualsAgree) {
  const Tensor points = uniform({3000, 3}, 2, 1), residuals = (points.select(1, 1) * 25).sin();
  const Metric metric =
      learn_metric({points, residuals, at::arange(3000), all_rows(1000), residuals}, at::ones({3}));
  const auto scales = to_vector<double>(metric.scales);
  EXPECT_GT(scales[1], 10 * std::max(scales[0], scales[2]));
}

}  // namespace
}  // namespace architope::test
