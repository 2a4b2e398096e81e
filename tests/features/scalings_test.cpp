#include "features/scalings.h"

#include <numbers>

#include "support/support.h"

namespace architope::test {
namespace {

constexpr int kFittedRows = 60;

/// Places in California. The rows past `kFittedRows` are held out, and lie far from the others.
Dataset places() {
  const Tensor x = uniform({80, 2}, 4, 1).to(at::kDouble) + to_tensor<double>({37, -120});
  x.slice(0, kFittedRows).add_(30);
  return {{{{"north"}}, {{"east"}}}, x, x.sum(1, true).square()};
}

Tensor stated_features(const FeatureBlock& block, const Dataset& data) {
  return fit_stated_features({block}, data, all_rows(kFittedRows))->forward(data.x);
}

Tensor standardised(const Tensor& x) {
  const Tensor fitted = x.slice(0, 0, kFittedRows), mean = fitted.mean(0);
  return (x - mean) / (fitted - mean).square().mean(0).sqrt();
}

/// (p - (p.q) q) acos(p.q) / |p - (p.q) q|, with q the normalised mean of the fitted rows' p.
Tensor log_map_formula(const Tensor& angles) {
  const Tensor lat = angles.select(1, 0), lon = angles.select(1, 1);
  const Tensor p = at::stack({lat.cos() * lon.cos(), lat.cos() * lon.sin(), lat.sin()}, 1);
  const Tensor mean = p.slice(0, 0, kFittedRows).mean(0), q = mean / mean.norm();
  const Tensor dot = p.mv(q).unsqueeze(1), away = p - dot * q;
  return away * dot.acos() / away.square().sum(1, true).sqrt();
}

TEST(Scaling, MinMaxFollowsItsFormulaOnTheTrainingRows) {
  const Dataset data = places();
  const Tensor fitted = data.x.slice(0, 0, kFittedRows), low = fitted.amin(0);
  EXPECT_LT(gap(stated_features({"minmax", {"north", "east"}}, data),
                (data.x - low) / (fitted.amax(0) - low)),
            1e-6);
}

TEST(Scaling, StandardFollowsItsFormulaOnTheTrainingRows) {
  const Dataset data = places();
  EXPECT_LT(
      gap(stated_features({"standard", {"east", "north"}}, data), standardised(data.x).flip(1)),
      2e-6);
}

TEST(Scaling, KeepsSmallDifferencesBetweenLargeNumbers) {
  const Dataset data = places();
  const Tensor whole = (data.x * 10).round();
  EXPECT_LT(gap(stated_features({"standard", {"north", "east"}}, {data.inputs, whole + 1e12}),
                standardised(whole)),
            1e-4);
}

TEST(Scaling, ConstantColumnGivesZeroAndMissingCellGivesTheMedian) {
  const Tensor x = to_tensor<double>({5, 0, 5, 1, 5, 10, 9, NAN}).view({4, 2});
  const ModulePtr module =
      fit_stated_features({{"minmax", {"a", "b"}}}, {{{{"a"}}, {{"b"}}}, x}, all_rows(3));
  EXPECT_LT(gap(module->forward(x)[3], to_tensor<double>({0, 0.1})), 1e-7);
}

TEST(SphereLogMap, FollowsItsFormula) {
  const Tensor angles = places().x * (std::numbers::pi / 180);
  // The formula's acos loses digits near q.
  EXPECT_LT(gap(sphere_log_map(angles.slice(0, 0, kFittedRows))->forward(angles),
                log_map_formula(angles)),
            1e-10);
}

TEST(SphereLogMap, IsZeroAtItsCentreAndKeepsDistancesNearIt) {
  const Tensor angles = to_tensor<double>({0.6, -2, 0.6 + 1e-9, -2}).view({2, 2});
  const Tensor tangent = sphere_log_map(angles.slice(0, 0, 1))->forward(angles);
  EXPECT_LT(tangent[0].norm().item<double>(), 1e-15);
  EXPECT_NEAR(tangent[1].norm().item<double>(), 1e-9, 1e-14);
}

TEST(SphereLogMap, TakesDegreesAsRadiansOnlyWhenTold) {
  const Dataset data = places();
  EXPECT_LT(gap(stated_features({"sphere", {"north", "east"}}, data),
                standardised(log_map_formula(data.x * (std::numbers::pi / 180)))),
            1e-5);
  EXPECT_LT(gap(stated_features({"sphere", {"north", "east"}, true}, data),
                standardised(log_map_formula(data.x))),
            1e-5);
}

TEST(Features, HeldOutRowsChangeNothingThatIsFitted) {
  const auto fitted_on = [](const Dataset& data) {
    const Recipe recipe{.power = 0, .bins = 8, .waves = 4};
    const Rows rows = all_rows(kFittedRows);
    const ModulePtr unscaler = fit_target_unscaler(recipe, data, rows);
    const ModulePtr features = fit_features(recipe, data, rows, 1).module;
    return at::cat({features->forward(places().x), scale_targets(*unscaler, places().y)}, 1);
  };
  const Dataset changed = places();
  changed.x.slice(0, kFittedRows).mul_(-3);
  changed.y.slice(0, kFittedRows).mul_(50);
  EXPECT_EQ(gap(fitted_on(changed), fitted_on(places())), 0);
  changed.x[0].add_(20);
  EXPECT_GT(gap(fitted_on(changed), fitted_on(places())), 0);
}

TEST(TargetScaling, IsUndoneForEveryPower) {
  const Dataset data = places();
  const Tensor y = data.y.slice(0, 0, kFittedRows);
  for (const double power : {0.0, 0.5, 1.0}) {
    const ModulePtr unscaler = fit_target_unscaler({.power = power}, data, all_rows(kFittedRows));
    const Tensor scaled = scale_targets(*unscaler, y);
    // The centre and the scale are rounded, so that they give no row away.
    EXPECT_NEAR(scaled.mean().item<double>(), 0, 0.04);
    EXPECT_NEAR(scaled.std().item<double>(), 1, 0.04);
    EXPECT_LT(gap(unscaler->forward(scaled) / y, at::ones_like(y)), 1e-6);
  }
}

}  // namespace
}  // namespace architope::test
