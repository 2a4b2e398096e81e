#include "model/intervals.h"
#include "report/terminal.h"
#include "support/tables.h"

// Whether the estimate and the intervals come true.
namespace architope::test {
namespace {

Table normal_table(int rows, int columns, Random& random) {
  Table table;
  for (int j = 0; j < columns; ++j)
    table.columns.push_back(
        column_of(fmt::format("x{}", j), rows, [&](int) { return random.normal(); }));
  return table;
}

void add(Table& table, const std::string& name, const std::function<double(int)>& cell) {
  Column column = column_of(name, table.rows(), cell);
  table.columns.push_back(std::move(column));
}

void add_labels(Table& table, const std::string& name, const std::string& prefix,
                const std::function<int(int)>& code) {
  add(table, name, code);
  Column& column = table.columns.back();
  column.kind = ColumnKind::category;
  for (int i = 0; i <= std::ranges::max(column.values); ++i)
    column.labels.push_back(fmt::format("{}{}", prefix, i));
}

Table repeated(Table table, int times) {
  for (Column& column : table.columns)
    column.values = to_vector<double>(to_tensor(column.values).repeat_interleave(times));
  return table;
}

Options quickly() { return {.target = {"y"}, .effort = "quick", .threads = 1}; }

double coverage_of(const Model& model, const Table& table) {
  return evaluate(model, table, {.interval = 0.9})["coverage"];
}

Table patients(int count, int seed) {
  Random random(seed);
  Table table = normal_table(count, 4, random);
  add(table, "y", [&](int row) { return cells(table, "x0")[row] + 2 * random.normal(); });
  table = repeated(table, 10);
  add(table, "dose", [&](int) { return random.uniform(); });
  for (double& y : cells(table, "y")) y += 0.3 * random.normal();
  return table;
}

TEST(Groups, ColumnsThatRepeatTogetherGiveTheErrorAndTheIntervalsOfNewGroups) {
  const Model model = fit(patients(200, 1), quickly());
  const Table fresh = patients(400, 2);
  EXPECT_NEAR(model.record.error->all.mae / mae_of(model, fresh), 1, 0.2);
  EXPECT_NEAR(coverage_of(model, fresh), 0.9, 0.06);
  EXPECT_LT(model.record.known_groups->all.mae, 0.7 * model.record.error->all.mae);
  EXPECT_THAT(model_summary(model, false), HasSubstr(R"(share "x0", "x1", "x2", "x3")"));
}

TEST(Groups, OnlyARowWhoseLabelIsKnownGetsTheNarrowInterval) {
  Table table = patients(200, 1), fresh = patients(400, 2);
  add_labels(table, "person", "p", [](int row) { return row / 10; });
  add_labels(fresh, "person", "q", [](int row) { return row / 10; });
  const Model model = fit(rows_of(table, [](int row) { return row % 10 < 8; }), quickly());
  const Json known = evaluate(model, rows_of(table, [](int row) { return row % 10 >= 8; }),
                              {.interval = 0.9}),
             unknown = evaluate(model, fresh, {.interval = 0.9});
  EXPECT_NEAR(known["coverage"], 0.91, 0.06);
  EXPECT_NEAR(unknown["coverage"], 0.9, 0.06);
  EXPECT_LT(known["width"], 0.4 * unknown["width"].get<double>());
}

Table noisy_line(int rows, int seed) {
  Random random(seed);
  Table table = normal_table(rows, 4, random);
  add(table, "y", [&](int row) { return cells(table, "x0")[row] + random.normal(); });
  add(table, "ticket", [&](int) { return random.below(1'000'000); });
  return table;
}

TEST(Groups, CopiesUnderOtherTicketNumbersAreHeldOutTogether) {
  Table table = repeated(noisy_line(700, 1), 2);
  Random random(3);
  for (double& ticket : cells(table, "ticket")) ticket = random.below(1'000'000);
  const Model model = fit(table, quickly());
  EXPECT_NEAR(model.record.error->all.mae / mae_of(model, noisy_line(3000, 2)), 1, 0.12);
  EXPECT_NEAR(coverage_of(model, noisy_line(3000, 2)), 0.9, 0.04);
}

TEST(Groups, IndependentRowsHaveNone) {
  EXPECT_FALSE(fit(noisy_line(700, 1), quickly()).record.new_groups);
}

TEST(Groups, ASerialNumberThatFollowsTheFileIsNoPredictor) {
  Table table = noisy_line(500, 1);
  std::ranges::sort(cells(table, "y"));
  for (int row = 0; row < 500; ++row) cells(table, "ticket")[row] = 70'000 + 3 * row + row % 3;
  EXPECT_EQ(fit(table, quickly()).record.left_out.at("ticket"), "a row number");
}

TEST(Groups, OneDominantGroupDoesNotSetTheIntervalsOfNewOnes) {
  const auto sites = [](int rows, int small, int seed) {
    Random random(seed);
    Table table = normal_table(rows, 2, random);
    add_labels(table, "site", "s", [&](int row) { return std::min(row / 8, small); });
    const auto effects = column_of("", small + 1, [&](int) { return 2 * random.normal(); }).values;
    add(table, "y", [&](int row) {
      return 3 * cells(table, "x0")[row] + effects[std::min(row / 8, small)] + random.normal();
    });
    return table;
  };
  Options options = quickly();
  options.group = "site";
  EXPECT_NEAR(coverage_of(fit(sites(3000, 70, 1), options), sites(4000, 500, 2)), 0.9, 0.06);
}

TEST(Estimate, OfWideNoiseClaimsNothingAndSaysSo) {
  for (const int seed : {1, 2, 3}) {
    Random random(seed);
    Table table = normal_table(60, 300, random);
    add(table, "y", [&](int) { return random.normal(); });
    const Model model = fit(table, quickly());
    EXPECT_LT(model.record.error->all.r2, 0.2);
    EXPECT_THAT(model_summary(model, false), HasSubstr("adds little or nothing"));
  }
}

TEST(Intervals, FollowAColumnThatSetsTheNoiseAlone) {
  const auto draw = [](int seed) {
    Random random(seed);
    Table table = normal_table(3000, 20, random);
    add(table, "rough", [](int row) { return row % 2; });
    add(table, "y", [&](int row) {
      return 2 * cells(table, "x0")[row] + (row % 2 == 1 ? 0.6 : 0.03) * random.normal();
    });
    return table;
  };
  const Model model = fit(draw(1), quickly());
  EXPECT_GT(coverage_of(model, rows_of(draw(2), [](int row) { return row % 2 == 1; })), 0.86);
}

TEST(Intervals, OfASkewedTargetMissEquallyOnBothSides) {
  const auto law = [](double x, double noise) { return 1000 * (1 + x) * std::exp(0.8 * noise); };
  const Table fresh = line_table(4000, law, 2);
  const Prediction prediction = fit(line_table(2000, law), quickly()).predict(fresh, 0.9);
  const Tensor y = to_tensor(fresh.column("y").values).unsqueeze(1);
  for (const Tensor& missed : {y.lt(prediction.lower), y.gt(prediction.upper)})
    EXPECT_NEAR(missed.to(at::kDouble).mean().item<double>(), 0.05, 0.02);
}

TEST(Intervals, WidenBeyondTheTrainingRangeWhereRowsAreCounted) {
  const auto law = [](double x, double noise) { return 100 * x * x * x + 0.3 * noise; };
  const Model model = fit(line_table(1000, law), quickly());
  Table beyond = line_table(137, law, 2);
  for (int row = 0; row < 137; ++row)
    cells(beyond, "y")[row] = law(cells(beyond, "x")[row] = 1.1 + 0.002 * row, 0);
  Notes notes;
  EXPECT_GT(evaluate(model, beyond, {.interval = 0.9}, notes.context())["coverage"], 0.5);
  EXPECT_THAT(notes.text, HasSubstr("137 beyond"));
  EXPECT_THAT(refusal<DataError>([&] { interval_factors(model, 0.9999); }),
              testing::EndsWith("Ask for less."));
}

Table with_heavy_rows(int seed) {
  Random random(seed);
  Table table = normal_table(4000, 1, random);
  add(table, "w", [](int row) { return row % 8 == 0 ? 200 : 1; });
  add(table, "y", [&](int row) {
    return 3 * cells(table, "x0")[row] + (row % 8 == 0 ? 8 : 1) * random.normal();
  });
  return table;
}

TEST(Weights, ReachTheIntervalsAndEvaluateUnasked) {
  Options options = quickly();
  options.weight = "w";
  const Model model = fit(with_heavy_rows(1), options);
  Table fresh = with_heavy_rows(2);
  EXPECT_NEAR(coverage_of(model, fresh), 0.9, 0.05);
  const Folder folder;
  const EvaluateOptions unasked{.data = folder.save("fresh.csv", fresh)};
  EXPECT_NEAR(evaluate(model, read_scored_table(model, unasked), unasked)["mae"],
              evaluate(model, fresh, {.weight = "w"})["mae"], 1e-6);
  fresh.columns.erase(fresh.columns.begin() + 1);
  Notes notes;
  EXPECT_LT(evaluate(model, fresh, {}, notes.context())["mae"], 2);
  EXPECT_THAT(notes.text, HasSubstr("every row counts alike"));
}

TEST(Weights, TinyOnesCountAsLittleAsZero) {
  const auto shops = [](int stale, int seed) {
    Random random(seed);
    Table table = normal_table(1000 + stale, 1, random);
    add_labels(table, "shop", "s", [](int row) { return row % 60; });
    add(table, "w", [&](int row) { return row < stale ? 1e-6 : 1; });
    add(table, "y", [&](int row) {
      return 10 * std::sin(row % 60 * (row < stale ? 5.0 : 3.0)) + random.normal();
    });
    return table;
  };
  Options options = quickly();
  options.weight = "w";
  EXPECT_LT(mae_of(fit(shops(3000, 1), options), shops(0, 2)), 1);
}

TEST(Weights, OfTestRowsChangeNothingInTraining) {
  Table table = noisy_line(600, 1);
  add(table, "w", [](int row) { return 0.5 + row % 7 / 3.0; });
  add_labels(table, "split", "", [](int row) { return row / 400; });
  table.columns.back().labels = {"train", "test"};
  Options options = quickly();
  options.weight = "w";
  options.split_column = "split";
  const Tensor before = fit(table, options).predict(table).values;
  std::fill(cells(table, "w").begin() + 400, cells(table, "w").end(), 1e12);
  EXPECT_EQ(gap(fit(table, options).predict(table).values, before), 0);
}

TEST(Folds, OfAColumnAreTakenAsStatedAndTheirPredictionsWritten) {
  Table table = noisy_line(300, 1);
  add(table, "batch", [](int row) { return 7 + row % 3; });
  cells(table, "y")[5] = NAN;
  const Folder folder;
  Options options = quickly();
  options.fold_column = "batch";
  options.held_out = folder / "held.csv";
  const Model model = fit(table, options);
  EXPECT_EQ(std::ranges::count(model.schema.inputs, "batch", &Input::name), 0);
  Table held = read_table(options.held_out);
  ASSERT_EQ(held.rows(), 300);
  EXPECT_TRUE(std::isnan(cells(held, "prediction")[5]));
  double error = 0;
  for (int row = 0; row < 300; ++row) {
    if (row == 5) continue;
    EXPECT_EQ(cells(held, "fold")[row], 1 + row % 3);
    if (row % 3 > 0)
      error += std::abs(cells(held, "prediction")[row] - cells(table, "y")[row]) / 199;
  }
  EXPECT_NEAR(error, model.record.error->all.mae, 1e-9);
  options.fold_column = "ticket";
  EXPECT_THAT(refusal<DataError>([&] { fit(table, options); }), HasSubstr("limit of 100 folds"));
}

}  // namespace
}  // namespace architope::test
