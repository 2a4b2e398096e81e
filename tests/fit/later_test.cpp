#include "jobs/folds.h"
#include "report/terminal.h"
#include "support/tables.h"

// Dates past the last that a model knows.
namespace architope::test {
namespace {

constexpr double kFirstDay = 18'628;

Column days_column(int rows, const std::function<int(int)>& day) {
  return column_of(
      "date", rows, [&](int row) { return 86400 * (kFirstDay + day(row)); }, ColumnKind::date);
}

/// The error on `ahead` days after a thousand. `law` takes the day, an input and a normal draw.
double later_error(const std::function<double(int, double, double)>& law, int ahead,
                   const std::string& time, int seed = 1) {
  Random random(seed);
  const int rows = 1000 + ahead;
  Table table{.columns = {days_column(rows, std::identity()),
                          column_of("x", rows, [&](int) { return random.normal(); })}};
  const Column y = column_of(
      "y", rows, [&](int day) { return law(day, cells(table, "x")[day], random.normal()); });
  table.columns.push_back(y);
  const Model model = fit(rows_of(table, [](int row) { return row < 1000; }),
                          {.target = {"y"}, .time = time, .effort = "quick", .threads = 1});
  EXPECT_EQ(model_summary(model, false).find("on later dates") != std::string::npos, time.empty());
  return mae_of(model, rows_of(table, [](int row) { return row >= 1000; }));
}

TEST(Later, ALevelThatHasShiftedIsFollowed) {
  const auto law = [](int day, double x, double noise) {
    return (day < 900 ? 100 : 120) + 3 * x + noise;
  };
  for (const int seed : {1, 2, 3, 4}) {
    for (const char* time : {"", "date"})
      EXPECT_LT(later_error(law, 60, time, seed), 2) << time << seed;
  }
}

TEST(Later, AnOddLastDayDoesNotLast) {
  Random random(1);
  Table table{.columns = {days_column(4200, [](int row) { return row / 20; }),
                          column_of("x", 4200, [&](int) { return random.normal(); })}};
  table.columns.push_back(column_of("y", 4200, [&](int row) {
    return (row / 20 == 199 ? 4 : 0) + (row / 20 > 60 ? 5 : 0) +
           4 * std::abs(table.columns[1].values[row]) + 0.5 * random.normal();
  }));
  const Model model = fit(rows_of(table, [](int row) { return row < 4000; }), {.target = {"y"}});
  EXPECT_LT(mae_of(model, rows_of(table, [](int row) { return row >= 4000; })), 1.2);
}

TEST(Later, ACountThatIsRisingGoesOn) {
  const auto law = [](int day, double, double noise) {
    return std::round(10 + 0.01 * day + 0.2 * noise);
  };
  for (const char* time : {"", "date"}) EXPECT_LT(later_error(law, 365, time), 0.6) << time;
}

TEST(Later, PartsServeOnTheDayAfterTheLast) {
  Table table = pattern("oblique", 4000);
  table.columns.push_back(days_column(4000, [](int row) { return row % 365; }));
  Options options = brief_options("part");
  const Model model = fit(rows_of(table, [](int row) { return row < 3000; }), options);
  const auto error_on = [&](int day) {
    Table fresh = rows_of(table, [](int row) { return row >= 3000; });
    fresh.columns.back() = days_column(1000, [&](int) { return day; });
    return mae_of(model, fresh);
  };
  EXPECT_LT(error_on(365), 1.15 * error_on(364));
}

TEST(Later, WithGroupsEachFoldHoldsOutLaterRowsOfGroupsThatItNeverMet) {
  std::vector<double> times;
  std::vector<std::uint64_t> groups;
  for (int row = 0; row < 600; ++row) {
    times.push_back(row);
    groups.push_back(row % 30);
  }
  const Folds folds = of_new_groups(forward_folds(all_rows(600), times, 4), groups, 0);
  ASSERT_EQ(folds.size(), 4);
  for (const FoldPtr& fold : folds) {
    EXPECT_LT(fold->train.back(), fold->held.front());
    EXPECT_EQ(std::ranges::find_first_of(fold->train, fold->held,
                                         [](int a, int b) { return a % 30 == b % 30; }),
              fold->train.end());
  }
}

}  // namespace
}  // namespace architope::test
