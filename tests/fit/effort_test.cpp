#include "report/terminal.h"
#include "support/tables.h"

// Whole runs, with no option that shortens them.
namespace architope::test {
namespace {

TEST(DefaultEffort, NearsTheNoiseOfASmoothLawAndEstimatesItsOwnError) {
  const Table table = generate({.seed = 3, .kind = "smooth", .rows = 5000, .noise = 0.05});
  const Model model = fit(rows_of(table, [](int row) { return row < 2000; }), {.target = {"y"}});
  const Json figures =
      evaluate(model, rows_of(table, [](int row) { return row >= 2000; }), {.interval = 0.9});
  const double noise = 0.05 * std::sqrt(2 / std::numbers::pi), mae = figures["mae"];
  EXPECT_LT(mae, 1.15 * noise);
  EXPECT_NEAR(model.record.error->all.mae / mae, 1.03, 0.1);
  EXPECT_NEAR(figures["coverage"].get<double>(), 0.91, 0.03);
}

TEST(DefaultEffort, FindsPartsGivesTheSameBytesOnAnyThreadsAndRecordsWhatItDecided) {
  const Table table = pattern("oblique", 3000);
  const Model model = fit(table, {.drop = {"part"}, .target = {"y"}, .threads = 1});
  EXPECT_TRUE(model_to_bytes(model) ==
              model_to_bytes(fit(table, {.drop = {"part"}, .target = {"y"}, .threads = 2})));
  EXPECT_EQ(model.network->partition()->size(), 3);
  const Model reopened = model_from_bytes(model_to_bytes(model));
  EXPECT_EQ(inspect(reopened).dump(), inspect(model).dump());
  const Decision& last = reopened.record.decisions.back();
  EXPECT_EQ(last.question, "keep the partition");
  EXPECT_TRUE(last.taken);
  EXPECT_GT(last.standard_errors, 3);
  EXPECT_THAT(model_summary(reopened, true), HasSubstr("keep the partition"));
}

TEST(DefaultEffort, ErrsLessThanQuickOnAHardLaw) {
  const Table table =
      generate({.seed = 2, .kind = "curved", .rows = 5000, .columns = 4, .parts = 3});
  const auto error = [&](Effort effort) {
    const Options options{.drop = {"part"}, .target = {"y"}, .partition = "none", .effort = effort};
    return mae_of(fit(rows_of(table, [](int row) { return row < 2000; }), options),
                  rows_of(table, [](int row) { return row >= 2000; }));
  };
  EXPECT_LT(error(Effort::standard), 0.95 * error(Effort::quick));
}

}  // namespace
}  // namespace architope::test
