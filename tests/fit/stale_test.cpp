#include "support/tables.h"

namespace architope::test {
namespace {

Table prices(int rows, int seed, double factor = 1, double shift = 0) {
  return line_table(
      rows,
      [=](double x, double noise) {
        return factor * (100 + 50 * std::sin(5 * x) + 2 * noise) + shift;
      },
      seed);
}

const Model& last_months_model() {
  static const Model model = fit(prices(2000, 1), brief_options());
  return model;
}

TEST(Stale, EvaluateTellsARiseInErrorFromNoise) {
  EXPECT_EQ(evaluate(last_months_model(), prices(500, 2))["at_training"]["worse"], false);
  const Json risen = evaluate(last_months_model(), prices(500, 2, 1.05));
  EXPECT_EQ(risen["at_training"]["worse"], true);
  EXPECT_EQ(risen["parts"]["all"]["at_training"]["worse"], true);
  EXPECT_NEAR(risen["at_training"]["error"].get<double>(), 1.6, 0.15);
}

TEST(Stale, AColumnInNewUnitsIsNamedAndFreshRowsAreNot) {
  for (const int rows : {1, 10, 100, 5000}) {
    Notes notes;
    evaluate(last_months_model(), prices(rows, 3), {}, notes.context());
    EXPECT_THAT(notes.text, testing::Not(HasSubstr("moved"))) << rows;
  }
  Table table = prices(100, 3);
  for (double& x : cells(table, "x")) x /= 1000;
  Notes notes;
  evaluate(last_months_model(), table, {}, notes.context());
  EXPECT_THAT(notes.text, HasSubstr(R"(moved since training: "x")"));
}

TEST(Stale, AFewRowsUpdateTheWholeModelAfterAScaleOrAShift) {
  const double before = mae_of(last_months_model(), prices(3000, 5));
  for (const auto& [factor, shift] : {std::pair(1.25, 0.0), {1.0, 30.0}}) {
    const Refit result = refit(last_months_model(), prices(40, 4, factor, shift), {.threads = 1});
    const Model model = model_from_bytes(model_to_bytes(result.model));
    const Table fresh = prices(3000, 5, factor, shift);
    EXPECT_LT(mae_of(model, fresh), 1.1 * factor * before) << result.parts.at(0).uses;
    EXPECT_GT(evaluate(model, fresh, {.interval = 0.9})["coverage"], 0.8);
  }
}

TEST(Stale, AnUpdateLearnsANewLawAndLeavesAGoodModelAlone) {
  const auto other = [](int rows, int seed) {
    return line_table(rows, [](double x, double noise) { return 20 + 200 * x + 2 * noise; }, seed);
  };
  EXPECT_LT(mae_of(refit(last_months_model(), other(600, 4), {.threads = 1}).model, other(3000, 5)),
            2);
  const Table fresh = prices(3000, 5);
  EXPECT_LT(mae_of(refit(last_months_model(), prices(300, 4), {.threads = 1}).model, fresh),
            1.02 * mae_of(last_months_model(), fresh));
}

TEST(Stale, TheRecordHoldsEachLeadingColumnsCurve) {
  const Record::Effect& effect = last_months_model().record.effects.at(0);
  EXPECT_EQ(effect.column, "x");
  EXPECT_LT(gap(to_tensor(effect.predictions), 100 + 50 * (5 * to_tensor(effect.values)).sin()), 3);
}

}  // namespace
}  // namespace architope::test
