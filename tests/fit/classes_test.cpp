#include "jobs/folds.h"
#include "support/tables.h"
#include "table/files.h"

namespace architope::test {
namespace {

double chance_at(double x) { return 1 / (1 + std::exp(3 - 5 * x)); }

/// `x` in [0, 1], a `region`, and `y`, which is "Yes" with `chance_at(x)`.
Table answers(int rows, int seed = 1) {
  Random random(seed);
  Table table = line_table(
      rows, [&](double x, double) { return random.uniform() < chance_at(x); }, seed + 100);
  table.columns[1].kind = ColumnKind::category;
  table.columns[1].labels = {"No", "Yes"};
  table.columns.push_back(
      column_of("region", rows, [](int row) { return row % 2; }, ColumnKind::category));
  table.columns.back().labels = {"east", "west"};
  return table;
}

/// Three classes that take turns along `x`.
Table kinds(int rows, int seed = 1) {
  Table table = line_table(
      rows,
      [](double x, double noise) { return std::clamp(std::floor(3 * x + 0.3 * noise), 0.0, 2.0); },
      seed);
  table.columns[1].kind = ColumnKind::category;
  table.columns[1].labels = {"low", "mid, \"so so\"", "high"};
  return table;
}

const Model& answers_model() {
  static const Model model =
      model_from_bytes(model_to_bytes(fit(answers(3000), {.target = {"y"}, .effort = "quick"})));
  return model;
}

double probability_error(const Model& model) {
  const Table table = answers(500, 7);
  std::vector<double> truth = table.columns[0].values;
  for (double& x : truth) x = chance_at(x);
  return (model.predict(table).further.at("probability_Yes") - to_tensor(truth))
      .abs()
      .mean()
      .item<double>();
}

TEST(Classes, LabelsGetTheirTrueProbabilitiesUnderDefaultSettings) {
  const Model model = fit(answers(3000), {.target = {"y"}});
  EXPECT_EQ(model.task->name(), "log");
  EXPECT_THAT(model.record.remarks[0], HasSubstr("The loss is log"));
  EXPECT_LT(probability_error(model), 0.025);
  const double estimate = model.record.error->all.named("log_loss");
  EXPECT_NEAR(evaluate(model, answers(20'000, 2))["log_loss"].get<double>(), estimate, 0.03);
}

TEST(Classes, EachLearnerAndEngineLearnsTwoClassesAndThree) {
  for (const char* settings : {R"([{}])", R"([{"family": "trees", "leaves": 3}])",
                               R"([{"family": "linear", "epochs": 6}])"}) {
    for (const char* engine : {"fused", "libtorch"}) {
      SCOPED_TRACE(fmt::format("{} {}", settings, engine));
      Options options = brief_options();
      options.candidates = Json::parse(settings);
      options.engine = engine;
      EXPECT_LT(probability_error(fit(answers(2000), options)), 0.05);
      EXPECT_GT(evaluate(fit(kinds(1000), options), kinds(2000, 2))["accuracy"], 0.81);
    }
  }
}

TEST(Classes, PredictWritesThemAsTheyWereSpelledWithSetsThatCover) {
  const Folder folder;
  const Model model =
      fit(read_training_table({.data = folder.save("train.csv", kinds(2000)), .target = {"y"}}),
          brief_options());
  const Table table = kinds(4000, 2);
  predict_file(
      model, {.data = folder.save("new.csv", table), .out = folder / "out.csv", .interval = 0.95});
  const Table out = read_table(folder / "out.csv");
  EXPECT_THAT(out.column("prediction").labels,
              testing::UnorderedElementsAreArray(table.columns[1].labels));
  Tensor total = at::zeros({4000}, at::kDouble);
  for (const std::string& label : table.columns[1].labels)
    total += to_tensor(out.column("probability_" + label).values);
  EXPECT_LT(gap(total, at::ones_like(total)), 1e-6);
  EXPECT_THAT(out.column("set").labels, testing::Contains("low|mid, \"so so\""));
  const Json figures = evaluate(model, table, {.interval = 0.95});
  EXPECT_NEAR(figures["coverage"].get<double>(), 0.95, 0.02);
  EXPECT_LT(figures["width"], 1.5);
}

TEST(Classes, TwoNumbersAreClassesAndStayNumbers) {
  const Folder folder;
  const Table table =
      line_table(600, [](double x, double noise) { return x + 0.1 * noise > 0.7 ? 10 : 2; });
  const Model model = fit(table, brief_options());
  EXPECT_EQ(model.task->classes(), (Names{"2", "10"}));
  predict_file(model,
               {.data = folder.save("new.csv", "x\n0.1\n0.95\n"), .out = folder / "out.csv"});
  EXPECT_EQ(read_table(folder / "out.csv").column("prediction").values,
            (std::vector<double>{2, 10}));
  const EvaluateOptions respelled{.data = folder.save("known.csv", "x,y\n0.1,2.0\n0.95,10.0\n")};
  EXPECT_EQ(evaluate(model, read_scored_table(model, respelled))["accuracy"], 1);
}

TEST(Classes, WeightsMoveTheProbabilitiesAndTheFigures) {
  Table table = answers(3000);
  table.columns.push_back(
      column_of("w", 3000, [&](int row) { return 1 + 3 * table.columns[1].values[row]; }));
  Options options = brief_options();
  options.weight = "w";
  const Model model = fit(table, options);
  const Table middle{
      .columns = {{{"x"}, {0.6}}, {{"region", ColumnKind::category}, {0}, {"east"}}}};
  EXPECT_NEAR(model.predict(middle).further.at("probability_Yes").item<double>(), 0.8, 0.05);
  const auto confusion =
      evaluate(model, table)["confusion"].get<std::vector<std::vector<double>>>();
  EXPECT_GT(confusion[1][0] + confusion[1][1], 2 * (confusion[0][0] + confusion[0][1]));
}

TEST(Classes, FoldsShareEachClassEvenly) {
  const Rows rows = all_rows(400);
  const std::vector<std::uint64_t> keys(rows.begin(), rows.end());
  const Tensor classes = at::arange(400).lt(8).unsqueeze(1);
  for (const FoldPtr& fold : grouped_folds(rows, keys, 4, 0, classes)) {
    EXPECT_EQ(fold->held.size(), 100);
    EXPECT_EQ(take_rows(classes, fold->held).sum().item<int>(), 2);
  }
}

TEST(Classes, EqualInputsOfBothClassesDoNotSpoilTheEstimate) {
  const auto with_blanks = [](int rows, int seed) {
    Table table = answers(rows, seed);
    for (int row = 0; row < rows; row += 6) cells(table, "x")[row] = -9;
    return table;
  };
  const Model model = fit(with_blanks(3000, 1), brief_options());
  EXPECT_NEAR(model.record.error->all.named("log_loss"),
              evaluate(model, with_blanks(20'000, 2))["log_loss"].get<double>(), 0.025);
}

TEST(Classes, CopiesDoNotFlatterTheEstimate) {
  Table table = answers(1500);
  Random random(5);
  for (const char* name : {"a", "b", "c"})
    table.columns.push_back(column_of(name, 1500, [&](int) { return random.normal(); }));
  for (Column& column : table.columns) column.values.append_range(std::vector(column.values));
  EXPECT_GT(fit(table, {.target = {"y"}, .effort = "quick"}).record.error->all.named("log_loss"),
            0.48);
}

TEST(Classes, ProbabilitiesHoldForNewPatients) {
  const auto visits = [](int patients, int seed) {
    Table table = answers(patients, seed);
    Random random(seed);
    for (const char* name : {"age", "height", "weight"})
      table.columns.push_back(column_of(name, patients, [&](int) { return random.normal(); }));
    for (Column& column : table.columns)
      column.values = to_vector<double>(to_tensor(column.values).repeat_interleave(10));
    table.columns.push_back(
        column_of("pulse", 10 * patients, [&](int) { return random.normal(); }));
    return table;
  };
  const Model model = fit(visits(300, 1), {.target = {"y"}, .effort = "quick"});
  const Json figures = evaluate(model, visits(2000, 2), {.interval = 0.9});
  EXPECT_LT(figures["log_loss"], figures["baseline"]["log_loss"]);
  EXPECT_NEAR(model.record.error->all.named("log_loss"), figures["log_loss"].get<double>(), 0.08);
  EXPECT_GT(figures["coverage"], 0.86);
}

TEST(Classes, ThreeRowsMakeAClassAndFewerAreNeverStored) {
  Table table = kinds(600);
  Column& y = table.columns[1];
  y.labels.insert(y.labels.end(), {"scarce", "Alone"});
  std::ranges::copy(std::vector<double>{3, 3, 3, 4, 4}, y.values.begin());
  Notes notes;
  const Model model = fit(table, brief_options(), notes.context());
  EXPECT_THAT(notes.text, HasSubstr("left out: 2 of 600"));
  EXPECT_THAT(model.task->classes(), testing::Contains("scarce"));
  EXPECT_THAT(model_to_bytes(model), testing::Not(HasSubstr("Alone")));
  EXPECT_LT(model.predict(table).further.at("probability_scarce").mean().item<double>(), 0.02);
}

TEST(Classes, ATargetThatIsNoClassIsRefusedWithTheCause) {
  const Folder folder;
  const auto refused = [&](const std::function<std::string(int)>& cell,
                           const std::string& loss = "auto") {
    std::string text = "x,y\n";
    for (int row = 0; row < 600; ++row) text += fmt::format("{},{}\n", row % 17, cell(row));
    const Options options{.data = folder.save("t.csv", text), .target = {"y"}, .loss = loss};
    return refusal<DataError>([&] { fit(read_training_table(options), options); });
  };
  EXPECT_THAT(refused([](int row) { return fmt::format("order-{}", row); }),
              HasSubstr("an identifier"));
  EXPECT_THAT(refused([](int row) {
                return fmt::format("{} {}", row % 50, std::array{"kg", "lb", "st"}[row % 3]);
              }),
              HasSubstr("units"));
  EXPECT_EQ(
      read_table(folder.save("kg.csv", fmt::format("y\n{} kg\n", fmt::join(indices(30), " kg\n"))),
                 {.targets = {"y"}, .classes = true})
          .columns[0]
          .values[29],
      29);
  EXPECT_THAT(refused([](int row) { return row % 4 == 0 ? "ask" : std::to_string(row % 9); }),
              HasSubstr(R"("ask" is not a number)"));
  EXPECT_THAT(refused([](int row) { return fmt::format("kind {}", row % 101); }),
              HasSubstr("the limit is 100"));
  EXPECT_THAT(refused([](int) { return "same"; }), HasSubstr("two classes"));
  EXPECT_THAT(refused([](int row) { return row % 2 == 0 ? "a" : "b"; }, "mae"),
              HasSubstr("not a number"));
}

TEST(Classes, ExplanationsAddUpToTheProbability) {
  const Model& model = answers_model();
  const Tensor x = encode(model.schema, answers(20, 3));
  const auto yes = [&](const Tensor& rows) {
    return model.predict(rows).further.at("probability_Yes");
  };
  const Tensor shares = model.explain(x).squeeze(2);
  EXPECT_LT(gap(shares.sum(1), yes(x) - yes(model.typical.index_select(0, model.predict(x).part))),
            1e-9);
  const auto& importance = model.record.parts.back().importance;
  EXPECT_GT(importance.at("x"), 0.1 + importance.at("region"));
}

TEST(Classes, TheReportShowsTheirOwnFigures) {
  const Folder folder;
  evaluate(answers_model(), answers(2000, 2), {.report = folder / "report.html"});
  const std::string page = read_file(folder / "report.html");
  for (const char* words : {"with a log loss of 0.", "AUC", "Accuracy",
                            "<th>Actual</th><th>No</th>", "ROC curve", "Calibration"})
    EXPECT_THAT(page, HasSubstr(words));
  EXPECT_THAT(page, testing::Not(HasSubstr("MAE")));
}

TEST(Classes, RefitLearnsOnePartAnewAndLeavesTheOther) {
  const Model old = fit(answers(3000), brief_options("region"));
  Table changed = answers(3000, 2);
  for (double& y : cells(changed, "y")) y = 1 - y;
  const Refit result = refit(old, changed, {.part = {"west"}});
  ASSERT_TRUE(result.parts[0].replaced);
  const Json figures = evaluate(result.model, changed)["parts"];
  EXPECT_GT(figures["west"]["auc"], 0.78);
  EXPECT_EQ(figures["east"].dump(), evaluate(old, changed)["parts"]["east"].dump());
}

TEST(Classes, CompareAndLikeTakeThem) {
  const Folder folder;
  Options options = brief_options("region");
  options.out = folder / "out";
  for (const ComparedModel& each : compare(answers(1200), options))
    EXPECT_GT(each.test.named("auc"), 0.75) << each.name;
  save_model(answers_model(), folder / "old");
  EXPECT_LT(probability_error(fit(answers(3000, 2), {.like = folder / "old"})), 0.04);
}

}  // namespace
}  // namespace architope::test
