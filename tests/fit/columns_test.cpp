#include <fmt/format.h>

#include "support/tables.h"

namespace architope::test {
namespace {

/// The MAE on the last thousand rows, of a model of the others that has been saved and opened.
double later_error(const Table& table) {
  const int known = static_cast<int>(table.rows()) - 1000;
  const Model model = fit(rows_of(table, [&](int row) { return row < known; }), brief_options());
  return mae_of(model_from_bytes(model_to_bytes(model)),
                rows_of(table, [&](int row) { return row >= known; }));
}

/// Texts of `length` words from 60, and a target that counts those below 10, less those from 50.
Table reviews(int rows, int length, double signal) {
  Random random(1);
  Column text{{"review", ColumnKind::category}}, y{{"y"}};
  for (int row = 0; row < rows; ++row) {
    std::string words = fmt::format("OnlyOnce{}", row);
    double worth = 0;
    for (int i = 0; i < length; ++i) {
      const int word = static_cast<int>(random.below(60));
      words += fmt::format("{} {}{}", i % 3 == 0 ? "," : "", random.below(2) == 0 ? "Wort" : "wort",
                           word);
      worth += word < 10 ? 1 : word >= 50 ? -1 : 0;
    }
    text.values.push_back(row);
    text.labels.push_back(words);
    y.values.push_back(signal * worth + 0.1 * random.normal());
  }
  return {.columns = {text, y}};
}

TEST(Columns, TheDifferenceOfTwoReadingsIsFound) {
  Random random(1);
  const Column start = column_of("start", 3000, [&](int) { return random.uniform(1e4, 2e5); });
  const Column end =
      column_of("end", 3000, [&](int row) { return start.values[row] + random.uniform(10, 500); });
  const Column y = column_of("y", 3000, [&](int row) {
    return 0.3 * (end.values[row] - start.values[row]) + random.normal();
  });
  EXPECT_LT(later_error({.columns = {start, end, y}}), 1);
}

TEST(Columns, WholeNumbersMayBeCodes) {
  Random random(1);
  const Column area = column_of("area", 5000, [&](int) { return 10'000 + 37 * random.below(300); });
  const Column y = column_of("y", 5000, [&](int row) {
    return 5 * Random(static_cast<int>(area.values[row])).normal() + random.normal();
  });
  EXPECT_LT(later_error({.columns = {area, y}}), 1);
}

TEST(Columns, FreeTextIsLearnedByItsWordsAndRareWordsAreNotKept) {
  const Table table = reviews(3000, 8, 1);
  EXPECT_LT(later_error(table), 0.35);  // One value for all errs by 1.3.
  const Model model = fit(table, brief_options());
  EXPECT_THAT(model_to_bytes(model), testing::Not(testing::ContainsRegex("[Oo]nly[Oo]nce")));
  EXPECT_THAT(model.record.importance, testing::ElementsAre(testing::Key("review")));
}

TEST(Columns, WordsThatSayNothingAreLeftOutAndDoNotFlatterTheEstimate) {
  Table table = reviews(600, 30, 0);
  table.columns.push_back(column_of("x", 600, [](int row) { return std::sin(row); }));
  Options options = brief_options();
  EXPECT_TRUE(fit(table, options).record.left_out.contains("review"));
  options.text = {"review"};
  EXPECT_LT(fit(table, options).record.error->all.r2, 0.03);
}

TEST(Columns, AnUnseenLongLabelIsKnownByItsWords) {
  const Table names = reviews(1700, 3, 1);
  Table table = names;
  for (Column& column : table.columns) {
    column.values.clear();
    // The first 200 names have five rows each, and the others one.
    for (int row = 0; row < 2500; ++row)
      column.values.push_back(names.column(column.name).values[row < 1000 ? row / 5 : row - 800]);
  }
  EXPECT_LT(later_error(table), 0.5);  // One value for all errs by 0.75.
}

}  // namespace
}  // namespace architope::test
