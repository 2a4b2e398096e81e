#include "support/tables.h"

// Counts, amounts that are mostly 0, and several quantiles.
namespace architope::test {
namespace {

int poisson_draw(Random& random, double mean) {
  for (int count = 0;; ++count) {
    mean += std::log(random.uniform());
    if (mean <= 0) return count;
  }
}

double rate_at(double x) { return 0.15 * std::exp(2 * x); }

/// Claims `y` at `rate_at(x)` a year, over some `years`.
Table claims(int rows, int seed = 1) {
  Random random(seed);
  Table table = line_table(rows, [](double, double) { return 0; }, seed + 100);
  table.columns.push_back(column_of("years", rows, [&](int) { return random.uniform(0.05, 1.5); }));
  for (int row = 0; row < rows; ++row)
    table.columns[1].values[row] =
        poisson_draw(random, rate_at(table.columns[0].values[row]) * table.columns[2].values[row]);
  return table;
}

double total_ratio(const Model& model, const Table& table) {
  return (model.predict(table).values.sum() / to_tensor(table.column("y").values).sum())
      .item<double>();
}

TEST(Means, MostlyZeroTargetsGetPositiveMeansThatAddUp) {
  for (const auto& [size, loss] :
       {std::pair(1.0, "poisson"), {2.5e9, "tweedie:1.5"}, {2.5e-9, "tweedie:1.5"}}) {
    Table table = claims(3000);
    for (double& y : cells(table, "y")) y *= size;
    const Model model = fit(table, {.target = {"y"}, .effort = "quick"});
    EXPECT_EQ(model.task->name(), loss);
    EXPECT_GT(model.predict(table).values.min().item<double>(), 0);
    EXPECT_NEAR(total_ratio(model, table), 1, 1e-6);
    EXPECT_LT(model.record.error->all.named("deviance"),
              0.9 * model.record.error->baseline->named("deviance"));
  }
}

TEST(Means, WithAnExposureThePredictionIsARateTimesIt) {
  const Table table = claims(8000);
  const Model model = model_from_bytes(
      model_to_bytes(fit(table, {.target = {"y"}, .exposure = "years", .effort = "quick"})));
  EXPECT_NEAR(total_ratio(model, table), 1, 1e-6);
  Table probes{.columns = {{{"x"}, {0.8, 0.8, 0.8}}, {{"years"}, {1, 30, 0}}}};
  const auto y = to_vector<double>(model.predict(probes).values);
  EXPECT_NEAR(y[0] / rate_at(0.8), 1, 0.1);
  EXPECT_NEAR(y[1] / y[0], 30, 1e-9);
  EXPECT_EQ(y[2], 0);
  EXPECT_GT(evaluate(model, claims(4000, 2), {.interval = 0.9})["coverage"], 0.88);
  probes.columns[1].values[2] = NAN;
  EXPECT_THAT(refusal<DataError>([&] { (void)model.predict(probes); }),
              HasSubstr("empty or negative"));
}

TEST(Means, WhatALossCannotTakeIsRefusedByItsRow) {
  Table table = claims(100);
  cells(table, "y")[0] = 0;
  const auto refused = [&](const Options& options) {
    return refusal<std::runtime_error>([&] { fit(table, options); });
  };
  EXPECT_THAT(refused({.target = {"y"}, .loss = "gamma"}),
              testing::AllOf(HasSubstr("data row 1"), HasSubstr("above 0")));
  EXPECT_THAT(refused({.target = {"y"}, .loss = "mae", .exposure = "years"}),
              HasSubstr("predicts means"));
  cells(table, "y")[4] = 1;
  cells(table, "years")[4] = 0;
  EXPECT_THAT(refused({.target = {"y"}, .exposure = "years"}), HasSubstr("data row 5"));
}

TEST(Means, GammaFollowsAMeanOverSeveralPowersOfTen) {
  const auto law = [](double x, double noise) { return std::exp(8 * x + 0.3 * noise - 0.045); };
  const Model model =
      fit(line_table(3000, law), {.target = {"y"}, .loss = "gamma", .effort = "quick"});
  const Tensor y = model.predict(Table{.columns = {{{"x"}, {0.1, 0.5, 0.9}}}}).values.squeeze(1);
  EXPECT_LT(gap(y.log(), to_tensor<double>({0.8, 4, 7.2})), 0.08);
}

TEST(Quantiles, SeveralComeTrueAndNeverCross) {
  const auto law = [](double x, double noise) { return 5 * x * std::exp(0.5 * noise); };
  const Model model = model_from_bytes(
      model_to_bytes(fit(line_table(4000, law),
                         {.target = {"y"}, .loss = "quantile:0.9,0.1,0.5", .effort = "quick"})));
  const Json figures = evaluate(model, line_table(10'000, law, 2), {.interval = 0.9});
  for (const double level : {0.1, 0.5, 0.9})
    EXPECT_NEAR(figures[fmt::format("below_{}", level)].get<double>(), level, 0.025);
  EXPECT_NEAR(figures["coverage"].get<double>(), 0.9, 0.03);
  const Prediction far = model.predict(uniform({2000, 1}, 3, 1).to(at::kDouble));
  const Tensor& middle = far.further.at("quantile_0.5");
  EXPECT_TRUE(far.values.squeeze(1).equal(middle));
  EXPECT_TRUE(
      (far.further.at("quantile_0.1").le(middle) & middle.le(far.further.at("quantile_0.9")))
          .all()
          .item<bool>());
}

}  // namespace
}  // namespace architope::test
