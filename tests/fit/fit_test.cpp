#include "report/terminal.h"
#include "support/tables.h"
#include "table/files.h"

namespace architope::test {
namespace {

double slope(double x, double noise) { return 3 * x + 0.3 * noise; }

TEST(Fit, ItsEstimateIsCloseToTheErrorOnNewRows) {
  const Model model = fit(line_table(2000, slope), brief_options());
  const double floor = 0.3 * std::sqrt(2 / std::numbers::pi);
  EXPECT_NEAR(model.record.error->all.mae, floor, 0.06 * floor);
  EXPECT_NEAR(mae_of(model, line_table(4000, slope, 2)), floor, 0.06 * floor);
}

TEST(Fit, DuplicateRowsDoNotFlatterItsEstimate) {
  Table table = pattern("noise", 300);
  for (Column& column : table.columns) {
    const auto once = column.values;
    for (int copy = 0; copy < 5; ++copy)
      column.values.insert(column.values.end(), once.begin(), once.end());
  }
  EXPECT_GT(fit(table, brief_options()).record.error->all.mae, 0.7);
}

TEST(Fit, CopiesThatAreRoundedOrListedAgainLaterDoNotFlatterItsEstimate) {
  Table table = pattern("noise", 1200);
  table.columns.push_back(
      column_of("when", 1200, [](int row) { return 86400.0 * row; }, ColumnKind::date));
  for (int row = 1; row < 1200; row += 2) {
    for (const char* name : {"x1", "x2", "x3", "y"}) {
      cells(table, name)[row] = std::round(1e4 * cells(table, name)[row - 1]) / 1e4;
    }
  }
  EXPECT_GT(fit(table, brief_options()).record.error->all.mae, 0.7);
}

TEST(Fit, RowsThatRepeatByChanceAreNotHeldOutTogether) {
  Table table = line_table(1000, [](double x, double noise) { return noise < (x < 0.5 ? -1 : 1); });
  for (double& x : cells(table, "x")) x = std::round(x);
  Options options = brief_options();
  options.loss = "mse";
  EXPECT_NEAR(fit(table, options).record.error->all.r2, 0.47, 0.07);
}

TEST(Fit, EveryFoldLearnsEveryItemOfAPriceList) {
  for (const double noise : {0.0, 0.3}) {
    Table table = line_table(1200, [&](double x, double draw) {
      return std::fmod(std::floor(12 * x) * 377, 1000) + noise * draw;
    });
    for (double& x : cells(table, "x")) x = std::floor(12 * x);
    // The nearest two prices differ by 16, so no item can pass for another.
    const Tensor items = at::arange(12, at::kDouble).unsqueeze(1);
    EXPECT_LT(gap(fit(table, {.target = {"y"}}).predict(items).values, (items * 377).fmod(1000)), 2)
        << noise;
  }
}

TEST(Fit, GroupsDoNotFlatterItsEstimate) {
  Table table = pattern("noise", 1500);
  table.columns.push_back(column_of("site", 1500, [](int row) { return row / 10; }));
  for (int row = 0; row < 1500; ++row) {
    for (const char* name : {"x1", "x2", "x3", "y"}) {
      cells(table, name)[row] =
          cells(table, name)[row - row % 10] + (*name == 'y' ? 0.03 : 1e-4) * (row % 10);
    }
  }
  Options options = brief_options();
  options.drop = {"site"};
  EXPECT_LT(fit(table, options).record.error->all.mae, 0.3);
  options.group = "site";
  EXPECT_GT(fit(table, options).record.error->all.mae, 0.7);
}

TEST(Fit, RareLabelsDoNotFlatterItsEstimate) {
  Table table = pattern("noise", 1000);
  Random random(1);
  Column& shop = table.columns.emplace_back(
      column_of("shop", 1000, [&](int) { return random.below(900); }, ColumnKind::category));
  for (int label = 0; label < 900; ++label) shop.labels.push_back(fmt::format("s{}", label));
  EXPECT_GT(fit(table, brief_options()).record.error->all.mae, 0.75);
}

TEST(Fit, TestRowsChooseNothingAndThreadsChangeNothing) {
  Table table = pattern("oblique", 1200);
  table.columns.push_back(
      column_of("split", 1200, [](int row) { return row % 4 == 0; }, ColumnKind::category));
  table.columns.back().labels = {"train", "test"};
  Options options = brief_options("part");
  options.split_column = "split";
  const Model first = fit(table, options);
  Table changed = table;
  for (int row = 0; row < 1200; row += 4) cells(changed, "y")[row] = cells(changed, "x1")[row] = 50;
  options.threads = 2;
  const Prediction a = first.predict(table, 0.9), b = fit(changed, options).predict(table, 0.9);
  EXPECT_EQ(gap(a.values, b.values), 0);
  EXPECT_EQ(gap(a.upper, b.upper), 0);
}

TEST(Fit, TheOrderOfColumnsAndTheSpellingOfALabelChangeNothing) {
  Table table = pattern("oblique", 300);
  table.columns[3].labels = {"north bay", "south bay", "inland"};
  Table other = table;
  other.columns[3].labels.emplace_back("north\u00A0bay");
  other.columns[3].labels.emplace_back("INLAND.");
  *std::ranges::find(cells(other, "part"), 0) = 3;
  *std::ranges::find(cells(other, "part"), 2) = 4;
  std::ranges::reverse(other.columns);
  EXPECT_EQ(gap(fit(table, brief_options()).predict(table).values,
                fit(other, brief_options()).predict(table).values),
            0);
}

TEST(Fit, LabelsThatAreNearlyTheSameSerialDatesAndCodesAreNamed) {
  Table table = pattern("oblique", 100);
  table.columns[3].labels = {"MB", "Mb", "GB"};
  table.columns.push_back(column_of("SaleDate", 100, [](int row) { return 45'000 + row % 30; }));
  table.columns.push_back(column_of("shop_id", 100, [](int row) { return row % 9; }));
  Notes notes;
  fit(table, brief_options(), notes.context());
  EXPECT_THAT(notes.text, HasSubstr(R"(--categorical "shop_id")"));
  EXPECT_THAT(notes.text,
              testing::AllOf(HasSubstr(R"("MB" and "Mb")"), HasSubstr("count of days")));
}

TEST(Fit, ATruePartitionGainsAndAFalseOneDoesNoHarm) {
  Table table = generate({.rows = 4000});
  const auto error = [&](const std::string& partition) {
    const Model model =
        fit(rows_of(table, [](int row) { return row < 2000; }), brief_options(partition));
    return mae_of(model, rows_of(table, [](int row) { return row >= 2000; }));
  };
  EXPECT_LT(error("part"), 0.95 * error("none"));
  table = line_table(4000, slope);
  EXPECT_LT(error("x@0.2,0.4,0.6,0.8"), 1.01 * error("none"));
}

TEST(Fit, ColumnsThatSayNothingAreSiftedOutOfAWideTable) {
  Options options = brief_options();
  options.trials = 0;
  const Model model = fit(generate({.kind = "smooth", .rows = 1500, .columns = 60}), options);
  EXPECT_LT(model.record.members[0].settings.value("columns", Json(all_rows(60))).size(), 15);
  EXPECT_GT(model.record.error->all.r2, 0.95);
}

TEST(Fit, EachLossAimsAtItsOwnCentre) {
  const Table table = line_table(3000, [](double, double noise) { return std::exp(noise); });
  for (const auto& [loss, centre] :
       {std::pair("mae", 1.0), {"mse", std::exp(0.5)}, {"quantile:0.9", std::exp(1.2816)}}) {
    Options options = brief_options();
    options.loss = loss;
    const Model model = fit(table, options);
    EXPECT_NEAR(model.predict(table).values.mean().item<double>(), centre, 0.1 * centre) << loss;
    const bool advised = model_summary(model, false).find("--loss mse") != std::string::npos;
    EXPECT_EQ(advised, loss == std::string("mae")) << loss;
  }
}

TEST(Fit, WeightsDecideBetweenRowsThatDisagree) {
  Table table = line_table(900, [](double x, double noise) { return x + (noise > 0.5 ? 5 : 0); });
  table.columns.push_back(
      column_of("w", 900, [&](int row) { return cells(table, "y")[row] > 2 ? 30 : 1; }));
  Options options = brief_options();
  options.weight = "w";
  options.numeric = {"W"};
  const Model model = fit(table, options);
  EXPECT_EQ(model.schema.inputs.size(), 1);
  EXPECT_NEAR(model.predict(table).values.mean().item<double>(), 5.5, 0.2);
}

TEST(Fit, SeveralTargetsKeepTheirOwnUnits) {
  Table table = line_table(800, slope);
  table.columns.push_back(
      column_of("z", 800, [&](int row) { return -1e6 * std::sin(6 * cells(table, "x")[row]); }));
  Options options = brief_options();
  options.target = {"y", "z"};
  const Json figures = evaluate(fit(table, options), table, {.interval = 0.9});
  EXPECT_GT(figures["targets"]["y"]["r2"], 0.85);
  EXPECT_GT(figures["targets"]["z"]["r2"], 0.98);
  EXPECT_NEAR(figures["coverage"].get<double>(), 0.92, 0.06);
}

TEST(Fit, ConstantHugeAndTinyTargetsAndTwentyRowsWork) {
  const Table constant = line_table(700, [](double, double) { return 7; });
  const Prediction flat = fit(constant, brief_options("auto")).predict(constant, 0.9);
  EXPECT_LT(gap(flat.lower, at::full({700, 1}, 7.0)), 1e-9);
  for (const auto& [offset, unit] : {std::pair(1e12, 1.0), {0.0, 1e12}, {0.0, 1e-9}}) {
    for (const int rows : {20, 700}) {
      const Table table =
          line_table(rows, [&](double x, double noise) { return offset + unit * slope(x, noise); });
      EXPECT_LT(mae_of(fit(table, brief_options("auto")), table), 0.3 * unit)
          << offset << " " << unit << " " << rows;
    }
  }
}

TEST(Fit, AFewWildCellsDoNotBlindIt) {
  for (const auto& [name, loss] : {std::pair("x", "mae"), {"y", "mae"}, {"y", "huber"}}) {
    Table table = line_table(280, slope);
    for (int row = 0; row < 8; ++row) cells(table, name)[row] = -1e6;
    Options options = brief_options();
    options.loss = loss;
    EXPECT_LT(mae_of(fit(table, options), line_table(1000, slope, 2)), 0.35) << name << loss;
  }
}

TEST(Fit, WildInputsGiveSanePredictionsAndOneCountedWarning) {
  const Table table =
      line_table(600, [](double x, double noise) { return std::abs(slope(x, noise)); });
  const Model model = fit(table, brief_options());
  const Table wild{.columns = {{{"x"}, {-1e300, -5, NAN, 1e300}}}};
  Novelties novelties;
  const Prediction prediction = model.predict(encode(model.schema, wild, &novelties), 0.9);
  EXPECT_TRUE((prediction.lower.ge(0) & prediction.values.ge(0) & prediction.values.lt(10) &
               prediction.upper.lt(100))
                  .all()
                  .item<bool>());
  EXPECT_THAT(novelties.message(), testing::AllOf(HasSubstr("3 beyond"), HasSubstr("1 missing")));
}

TEST(Fit, WarnsOfColumnsThatReproduceTheTarget) {
  const auto notes_on = [](const std::function<double(double, double)>& law) {
    Table table = pattern("smooth", 300);
    for (int row = 0; row < 300; ++row)
      cells(table, "y")[row] = law(cells(table, "x1")[row], cells(table, "x3")[row]);
    Notes notes;
    fit(table, brief_options(), notes.context());
    return notes.text;
  };
  EXPECT_THAT(notes_on([](double a, double b) { return a + 2 * b; }),
              HasSubstr(R"(sum of "x1" and "x3")"));
  EXPECT_THAT(notes_on([](double a, double) { return std::exp(3 * a); }),
              HasSubstr(R"(--drop "x1")"));
  EXPECT_EQ(notes_on([](double a, double b) { return a * b + a; }), "");
}

/// A level that wanders from day to day, which nearby dates reveal and the future does not.
Table wandering_table() {
  Random random(3);
  double level = 0;
  return {.columns = {
              column_of(
                  "when", 2400, [](int row) { return 1.6e9 + 3600.0 * row; }, ColumnKind::date),
              column_of("y", 2400, [&](int) { return level = 0.97 * level + random.normal(); })}};
}

TEST(Fit, WithADateItAlsoReportsTheLatestPeriodAndWidensIntervalsBeyondIt) {
  const Model model = fit(wandering_table(), brief_options());
  EXPECT_GT(model.record.latest->all.mae, 2 * model.record.error->all.mae);
  const Prediction prediction =
      model.predict(Table{.columns = {{{"when", ColumnKind::date}, {1.601e9, 1.9e9}}}}, 0.9);
  const Tensor width = prediction.upper - prediction.lower;
  EXPECT_GT(width[1].item<double>(), 1.5 * width[0].item<double>());
  EXPECT_LT(prediction.values[1].abs().item<double>(), 12);
}

TEST(Fit, OfTwoDatesItLeansOnTheOneThatMattersWhateverTheirNames) {
  const double alone = fit(wandering_table(), brief_options()).record.error->all.mae;
  for (const char* name : {"expiry", "written"}) {
    Table table = wandering_table();
    Random random(1);
    table.columns.push_back(column_of(
        name, 2400, [&](int) { return 2e9 + 86400.0 * random.below(900); }, ColumnKind::date));
    Options options = brief_options();
    options.trials = 0;
    const Record record = fit(table, options).record;
    EXPECT_EQ(record.latest_by, "when");
    EXPECT_LT(record.error->all.mae, 1.3 * alone) << name;
  }
}

TEST(Fit, ForwardFoldsReportTheErrorOfTheFuture) {
  Options options = brief_options();
  options.time = "when";
  const Model model = fit(wandering_table(), options);
  EXPECT_GT(model.record.error->all.mae, 2);
  EXPECT_THAT(model.record.error->method, HasSubstr("forward"));
}

TEST(Fit, ASteadyTrendGoesOnPastTheLastDate) {
  Random random(1);
  const Table table{
      .columns = {column_of(
                      "when", 1000, [](int row) { return 86400.0 * row; }, ColumnKind::date),
                  column_of("y", 1000, [&](int row) { return 0.05 * row + random.normal(); })}};
  for (const char* time : {"", "when"}) {
    Options options = brief_options();
    options.trials = 0;
    options.time = time;
    const Model model = fit(rows_of(table, [](int row) { return row < 850; }), options);
    EXPECT_LT(mae_of(model, rows_of(table, [](int row) { return row >= 850; })), 1.2) << time;
    EXPECT_TRUE(model.record.latest);
  }
}

TEST(Fit, ARisingCountOutlastsNewYearAndItsOwnRecord) {
  constexpr double kNewYear = 1640995200;
  Random random(1);
  const Table table{
      .columns = {
          column_of(
              "when", 2000, [](int row) { return kNewYear + 86400.0 * std::floor(row / 5.0); },
              ColumnKind::date),
          column_of("y", 2000,
                    [&](int row) { return std::round(row / 60.0 + 0.1 * random.normal()); })}};
  Options options = brief_options();
  options.trials = 0;
  options.time = "when";
  const Model model = fit(rows_of(table, [](int row) { return row < 1815; }), options);
  EXPECT_LT(mae_of(model, rows_of(table, [](int row) { return row >= 1900; })), 1);
}

TEST(Fit, ItsTimeColumnIsAnInputEvenIfItLooksLikeARowNumber) {
  Table table = line_table(200, slope);
  table.columns.push_back(column_of("run", 200, [](int row) { return row; }));
  Options options = brief_options();
  options.time = "run";
  EXPECT_EQ(fit(table, options).schema.inputs.size(), 2);
}

TEST(Fit, PastItsTimeLimitItStillGivesAWholeModel) {
  Options options = brief_options("part");
  options.time_limit = 1e-3;
  const Table table = pattern("oblique", 2000);
  const Model model =
      fit(table, options, {.started = std::chrono::steady_clock::now() - std::chrono::seconds(1)});
  EXPECT_THAT(Json(model.record.remarks).dump(), HasSubstr("time limit"));
  EXPECT_GT(evaluate(model, table, {.interval = 0.9})["r2"], 0.9);
}

TEST(Fit, PastItsTimeLimitAForecastStillLearnsFromTheLatestRows) {
  const Table table = line_table(2000, [](double x, double) { return x > 0.9 ? 5 : x; });
  Options options = brief_options();
  options.time = "x";
  options.time_limit = 1e-3;
  EXPECT_LT(mae_of(fit(table, options), table), 0.15);
}

TEST(Fit, ImportanceAndEffectsFallOnTheColumnThatMatters) {
  Table table = pattern("smooth", 1000);
  for (int row = 0; row < 1000; ++row) cells(table, "y")[row] = 4 * cells(table, "x2")[row];
  const Model model = fit(table, brief_options());
  const Json importance = inspect(model)["parts"][0]["importance"];
  EXPECT_GT(importance["x2"], 20 * importance["x1"].get<double>());
  const Tensor x = encode(model.schema, table).slice(0, 0, 50),
               effects = model.explain(x).select(2, 0);
  EXPECT_LT(gap(effects.select(1, 1), 4 * (x.select(1, 1) - model.typical[0][1])), 0.3);
  EXPECT_LT(
      gap(effects.sum(1, true), model.predict(x).values - model.predict(model.typical).values),
      1e-9);
}

TEST(Fit, ItsReportRanksThePartitionColumnByWhatItIsWorth) {
  const Folder folder;
  Table table = pattern("smooth", 600);
  table.columns.push_back(column_of("zone", 600, [](int row) { return row % 2; }));
  for (int row = 1; row < 600; row += 2) cells(table, "y")[row] += 20;
  Options options = brief_options("zone");
  options.report = folder / "report.html";
  fit(table, options);
  std::string page = read_file(options.report);
  page.erase(0, page.find("<h2>Importance"));
  ASSERT_NE(page.find(">x1<"), page.npos);
  for (const char* other : {">x1<", ">x2<", ">x3<"})
    EXPECT_LT(page.find(">zone<"), page.find(other));
}

TEST(Intervals, CoverEachPartAndWidenWithTheNoise) {
  const auto law = [](double x, double noise) { return x + (0.05 + x) * noise; };
  const Model model = fit(line_table(4000, law), brief_options("x@0.5"));
  const Json figures = evaluate(model, line_table(8000, law, 2), {.interval = 0.9});
  ASSERT_EQ(figures["parts"].size(), 2);
  for (const Json& part : figures["parts"]) EXPECT_NEAR(part["coverage"].get<double>(), 0.9, 0.025);
  const Prediction ends = model.predict(to_tensor<double>({0.05, 0.45}).unsqueeze(1), 0.9);
  EXPECT_GT((ends.upper - ends.lower)[1].item<double>(),
            2 * (ends.upper - ends.lower)[0].item<double>());
}

TEST(Intervals, MoreCoverageThanTheRowsSupportIsRefused) {
  const Table table = line_table(20, slope);
  const Model model = fit(table, brief_options());
  EXPECT_THAT(refusal<DataError>([&] { (void)model.predict(table, 0.99); }),
              HasSubstr("up to 0.95"));
}

}  // namespace
}  // namespace architope::test
