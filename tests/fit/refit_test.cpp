#include "support/tables.h"

namespace architope::test {
namespace {

class Refitting : public testing::Test {
 protected:
  /// The first 1500 rows, but for those of p3.
  static const Model& model() {
    static const Model fitted = [] {
      Table table = all();
      return fit(
          rows_of(table, [&](int row) { return row < 1500 && cells(table, "part")[row] != 2; }),
          brief_options("part"));
    }();
    return fitted;
  }
  static Table all() { return pattern("boxes", 3000); }
  static Table later() {
    return rows_of(all(), [](int row) { return row >= 1500; });
  }

  Refit run(const Table& table, const std::string& part) {
    return refit(model(), table, {.part = {part}, .threads = 1}, notes.context());
  }

  static void expect_others_unchanged(const Model& after, double part) {
    Table table = all();
    table = rows_of(table, [&](int row) { return cells(table, "part")[row] != part; });
    const Prediction a = model().predict(table, 0.9), b = after.predict(table, 0.9);
    EXPECT_EQ(gap(a.values, b.values), 0);
    EXPECT_EQ(gap(a.lower, b.lower), 0);
  }

  Notes notes;
};

TEST_F(Refitting, APartWhoseLawChangedIsReplacedAndTheOthersStayBitForBit) {
  Table table = later();
  for (double& y : cells(table, "y")) y += 3;
  const Refit result = run(table, "p1");
  EXPECT_TRUE(result.parts[0].replaced);
  EXPECT_NEAR(result.parts[0].old_error, 3, 0.1);
  const Json own = evaluate(result.model, table, {.interval = 0.9})["parts"]["p1"];
  EXPECT_LT(own["mae"], 0.05);
  EXPECT_GT(own["coverage"], 0.88);
  expect_others_unchanged(result.model, 0);
}

TEST_F(Refitting, ANewLabelBecomesAPartThatSurvivesSaving) {
  const Folder folder;
  save_model(run(later(), "p3").model, folder / "model");
  const Model grown = load_model(folder / "model");
  EXPECT_THAT(grown.part_names(), testing::ElementsAre("p1", "p2", "p3", "other"));
  EXPECT_LT(evaluate(grown, all())["parts"]["p3"]["mae"], 0.05);
  expect_others_unchanged(grown, 2);
}

TEST_F(Refitting, OneOfTwoNewLabelsCanBeAddedAlone) {
  Table table = later();
  std::ranges::find(table.columns, "part", &Column::name)->labels.emplace_back("p4");
  cells(table, "part")[0] = 3;
  EXPECT_THAT(run(table, "p3").model.part_names(), testing::ElementsAre("p1", "p2", "p3", "other"));
}

TEST_F(Refitting, WeightsAndAConstantTargetLeaveOldAndNewErrorsOnOneScale) {
  Table table = line_table(1200, [](double x, double noise) { return x + noise; });
  table.columns.push_back(
      column_of("w", 1200, [&](int row) { return cells(table, "x")[row] < 0.5 ? 1 : 20; }));
  table.columns.push_back(column_of("k", 1200, [](int) { return 0.7; }));
  Options options = brief_options("x@0.5");
  options.weight = "w";
  options.target = {"y", "k"};
  const Refit::Part part = refit(fit(table, options), table, {.part = {"x < 0.5"}}).parts[0];
  EXPECT_NEAR(part.new_error / part.old_error, 1, 0.1);
}

TEST_F(Refitting, NewerDatesLeaveIntervalsRightBeforeAmongAndBeyondThem) {
  const auto days = [](int from, int to, int seed) {
    Table table = line_table(1500, [](double, double noise) { return 0.3 * noise; }, seed);
    Random random(seed + 100);
    table.columns.push_back(column_of(
        "day", 1500, [&](int) { return 86400.0 * (from + random.below(to - from)); },
        ColumnKind::date));
    for (int row = 0; row < 1500; ++row) cells(table, "y")[row] += cells(table, "day")[row] / 864e4;
    return table;
  };
  const Folder folder;
  Model model = fit(days(0, 700, 1), brief_options("x@0.5"));
  const Tensor others = encode(model.schema, days(0, 2000, 2)).clone();
  others.select(1, 1).fill_(0.8);
  const Tensor before = model.predict(others, 0.9).upper;
  for (const int last : {900, 1100}) {
    Table table = days(0, last, last);
    for (double& y : cells(table, "y")) y += last / 100.0;
    save_model(refit(model, table, {.part = {"x < 0.5"}}).model, folder / "model");
    model = load_model(folder / "model");
  }
  for (const auto& [from, to] : {std::pair(0, 700), {900, 1100}, {1100, 1160}}) {
    Table table = days(from, to, 3);
    for (double& y : cells(table, "y")) y += 11;
    const Json own = evaluate(model, table, {.interval = 0.9})["parts"]["x < 0.5"];
    EXPECT_GT(own["coverage"], 0.8) << from;
    EXPECT_LT(own["width"], 1.5) << from;
  }
  EXPECT_EQ(gap(model.predict(others, 0.9).upper, before), 0);
}

TEST_F(Refitting, FewRowsAreWarnedOfAndTheOldNetworkStaysIfItWins) {
  Table table = rows_of(later(), [](int row) { return row < 120; });
  for (int row = 0; row < 120; row += 3) cells(table, "y")[row] += row % 2 == 0 ? 2 : -2;
  const Refit result = run(table, "p1");
  EXPECT_THAT(notes.text, HasSubstr("and had"));
  EXPECT_FALSE(result.parts[0].replaced);
  const Prediction before = model().predict(all(), 0.9), after = result.model.predict(all(), 0.9);
  EXPECT_EQ(gap(after.values, before.values), 0);
  EXPECT_TRUE(after.upper.ge(before.upper).all().item<bool>());
}

TEST_F(Refitting, TheOldNetworkIsNotJudgedOnRowsThatItTrainedOn) {
  const Refit result = run(rows_of(all(), [](int row) { return row < 1500; }), "p1");
  EXPECT_EQ(result.parts[0].old_error, model().record.parts[0].error);
  EXPECT_THAT(notes.text, HasSubstr("may have trained"));
}

TEST_F(Refitting, RowsThatItPredictsTooWellCountAsOldRows) {
  Table table = rows_of(all(), [](int row) { return row < 1500; });
  cells(table, "y") = to_vector<double>(model().predict(table).values + 1e-4);
  const Refit result = run(table, "p1");
  EXPECT_EQ(result.parts[0].old_error, model().record.parts[0].error);
}

TEST_F(Refitting, NegativeTargetsAreRefusedByAModelThatNeverPredictsThem) {
  Table table = line_table(400, [](double x, double noise) { return x + std::abs(noise); });
  const Model floored = fit(table, brief_options("x@0.5"));
  for (double& y : cells(table, "y")) y -= 9;
  EXPECT_THAT(refusal<DataError>([&] { refit(floored, table, {.part = {"x < 0.5"}}); }),
              HasSubstr("negative targets"));
}

TEST_F(Refitting, FitLikeRefusesOptionsThatItWouldHaveToIgnore) {
  const Folder folder;
  const std::string like = folder / "model";
  save_model(model(), like);
  for (Options options :
       {Options{.target = {"x1"}}, Options{.drop = {"x2"}}, Options{.partition = "none"},
        Options{.loss = "mse"}, Options{.merge = {"p1=p2"}}}) {
    options.like = like;
    EXPECT_THAT(refusal<UsageError>([&] { fit(later(), options); }), HasSubstr("differs from"));
  }
}

TEST_F(Refitting, AZeroPartThatGetsANetworkIsNoLongerZeroInLaterFits) {
  const Folder folder;
  const Table table = line_table(600, [](double x, double) { return 1 + x; });
  Options options = brief_options("x@0.5");
  options.zero = {"x < 0.5"};
  save_model(refit(fit(table, options), table, {.part = options.zero}).model, folder / "model");
  EXPECT_LT(mae_of(fit(table, {.like = folder / "model"}), table), 0.02);
}

TEST_F(Refitting, AnUnknownPartIsNamed) {
  EXPECT_THAT(refusal<DataError>([&] { run(later(), "p9"); }), HasSubstr(R"(no part "p9")"));
}

TEST_F(Refitting, FitLikeKeepsTheSettingsAndThePartition) {
  const Folder folder;
  save_model(model(), folder / "model");
  Table table = later();
  for (double& y : cells(table, "y")) y = -y;
  const Model twin =
      fit(table, {.missing = {"-7"}, .like = folder / "model", .threads = 1, .stated = {"effort"}});
  EXPECT_THAT(twin.schema.missing, testing::ElementsAre("-7"));
  EXPECT_EQ(twin.record.kept.effort.name, "standard");
  EXPECT_EQ(twin.part_names(), model().part_names());
  EXPECT_EQ(twin.record.members[0].settings["bins"], model().record.members[0].settings["bins"]);
  EXPECT_LT(mae_of(twin, table), 0.06);
}

TEST_F(Refitting, AFileWhoseCardDoesNotMatchItsNetworksIsRefused) {
  const Folder folder;
  for (const bool parts : {true, false}) {
    Model forged = model();
    parts ? forged.record.parts.clear() : forged.record.members.clear();
    save_model(forged, folder / "model");
    EXPECT_THAT(refusal<DataError>([&] { load_model(folder / "model"); }), HasSubstr("card"));
  }
}

}  // namespace
}  // namespace architope::test
