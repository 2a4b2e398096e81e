#include "discover/margin.h"
#include "support/tables.h"

namespace architope::test {
namespace {

Table simulation(const char* kind, int rows, int seed, double noise = 0.005) {
  return generate({.seed = seed, .kind = kind, .rows = rows, .columns = 5, .noise = noise});
}

Model surrogate(const Table& table, const char* loss = "mae", const char* partition = "auto") {
  Options options = brief_options(partition);
  options.drop = {"part"};
  options.loss = loss;
  return fit(table, options);
}

/// The rows whose found part is not the usual one of their true part.
Tensor misplaced(const Model& model, const Table& table) {
  const Tensor found = model.predict(table).part;
  const Tensor truth = to_tensor(table.column("part").values).to(at::kLong);
  const Tensor counts = at::one_hot(truth).t().mm(at::one_hot(found));
  return counts.argmax(1).take(truth).ne(found);
}

double share_of(const Tensor& flags) { return flags.to(at::kDouble).mean().item<double>(); }

std::string rules_of(const Model& model) {
  return model.network->partition()->settings().value("rules", Json()).dump();
}

TEST(Margin, ACurvedBorderIsFoundDespiteAFewWrongSides) {
  const auto inside = [](const Tensor& x) { return x.square().sum(1).lt(0.5).to(at::kLong); };
  const Tensor x = uniform({3000, 2}, 1, 1), fresh = uniform({20'000, 2}, 1, 2), side = inside(x);
  side.slice(0, 0, 5).copy_(1 - side.slice(0, 0, 5));
  const Stakes stakes{side, 1 - at::one_hot(side).to(at::kDouble)};
  const ModulePtr scores = widest_margin(x, stakes, 8, 0).module();
  EXPECT_LT(share_of(forward_rows(*scores, fresh).argmax(1).ne(inside(fresh))), 0.01);
}

TEST(Regimes, ABoilingCurveThatDependsOnTheFluidGivesTwoParts) {
  const Table known = simulation("phases", 4000, 1), fresh = simulation("phases", 20'000, 2);
  const Model model = surrogate(known);
  ASSERT_EQ(model.network->partition()->size(), 2);
  EXPECT_THAT(rules_of(model), testing::AllOf(HasSubstr("fluid"), testing::Not(HasSubstr("x4"))));
  EXPECT_LT(mae_of(model, fresh), 0.5 * mae_of(surrogate(known, "mae", "none"), fresh));
}

TEST(Regimes, LaminarFlowIsAThresholdOnAProductOfPowers) {
  const Model model = surrogate(simulation("flow", 4000, 1));
  EXPECT_THAT(
      rules_of(model),
      testing::ContainsRegex(R"((diameter \* speed|speed \* diameter) / viscosity < 2\.[23])"));
  EXPECT_LT(share_of(misplaced(model, simulation("flow", 20'000, 2))), 0.001);
}

TEST(Regimes, AFlatFeeIsExactAndBandsAreThresholdsByZone) {
  const Table known = simulation("tariff", 4000, 1), fresh = simulation("tariff", 4000, 2);
  const Tensor flat = to_tensor(fresh.column("weight").values).lt(4.9);
  for (const char* loss : {"mae", "mse"}) {
    const Model model = surrogate(known, loss);
    EXPECT_EQ(model.network->partition()->size(), 3) << loss;
    EXPECT_THAT(rules_of(model), testing::AllOf(HasSubstr("weight < 5"), HasSubstr("zone")));
    EXPECT_TRUE(
        model.predict(fresh).values.select(1, 0).masked_select(flat).eq(4.9).all().item<bool>());
  }
}

TEST(Regimes, AShopThatClosesOnSundaysSellsExactlyNothing) {
  constexpr int kDays = 1400;
  Random random(1);
  const auto closed = [](int day) { return day % 7 == 3; };
  const Column x = column_of("x", kDays, [&](int) { return random.normal(); });
  const Table table{
      .columns = {
          x,
          column_of(
              "date", kDays, [](int day) { return 86400.0 * (14'000 + day); }, ColumnKind::date),
          column_of("y", kDays, [&](int day) {
            return closed(day) ? 0 : 100 + 10 * x.values[day] + 5 * random.normal();
          })}};
  Options options = brief_options("auto");
  options.loss = "mse";
  const Tensor predicted = fit(table, options).predict(rows_of(table, closed)).values;
  EXPECT_EQ(predicted.abs().max().item<double>(), 0);
}

TEST(Regimes, NearAnUnsureBorderAMeanLiesBetweenAndAnIntervalHoldsBothSides) {
  const Table known = simulation("flow", 1200, 1), fresh = simulation("flow", 200'000, 2);
  for (const std::string loss : {"mae", "mse", "gamma"}) {
    const Model model = model_from_bytes(model_to_bytes(surrogate(known, loss.c_str())));
    const Tensor chances = model.part_probabilities(encode(model.schema, fresh));
    EXPECT_LT(gap(chances.sum(1), at::ones({fresh.rows()})), 1e-9);
    const Tensor unsure = chances.amax(1).lt(0.7);
    ASSERT_GT(unsure.sum().item<int>(), 5) << loss;
    const Prediction found = model.predict(fresh, 0.9);
    const auto there = [&](const Tensor& values) {
      return values.select(1, 0).masked_select(unsure);
    };
    // At the border, the laws give 0.0278 and 0.0456.
    const Tensor between = there(found.values).gt(0.031) & there(found.values).lt(0.042);
    EXPECT_EQ(share_of(between), loss == "mae" ? 0 : 1) << loss;
    EXPECT_GT(share_of(there(found.lower).lt(0.029) & there(found.upper).gt(0.044)), 0.95) << loss;
  }
}

}  // namespace
}  // namespace architope::test
