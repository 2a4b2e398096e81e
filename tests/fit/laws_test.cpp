#include "support/tables.h"

// Laws that one kind of learner gets and the others do not, under default settings.
namespace architope::test {
namespace {

using Point = std::span<const double>;

/// Columns x1 and on from `draw`, and y from `law` and a standard normal draw.
Table table_of(int rows, int columns, const std::function<double(Random&, int)>& draw,
               const std::function<double(Point, double)>& law, int seed) {
  Random random(seed);
  Table table;
  for (int j = 0; j <= columns; ++j)
    table.columns.push_back({{j < columns ? fmt::format("x{}", j + 1) : "y"}});
  std::vector<double> x(columns);
  for (int row = 0; row < rows; ++row) {
    for (int j = 0; j < columns; ++j) table.columns[j].values.push_back(x[j] = draw(random, j));
    table.columns.back().values.push_back(law(x, random.normal()));
  }
  return table;
}

Model by_default(const Table& table) { return fit(table, {.target = {"y"}}); }

TEST(Laws, StepsAreLearnedAsWellAsTreesLearnThem) {
  const auto draw = [](Random& random, int) { return random.normal(); };
  const auto law = [](Point x, double noise) {
    return (x[0] > -0.4 ? 4 : 0) + (x[1] > 0.6 && x[2] < 0 ? 2 : 0) + std::round(x[3]) +
           0.1 * noise;
  };
  EXPECT_LT(mae_of(by_default(table_of(2000, 5, draw, law, 1)), table_of(3000, 5, draw, law, 2)),
            0.13);
}

TEST(Laws, AStraightLineGoesOnAWholeRangePastTheData) {
  const auto from = [](double start) {
    return [=](Random& random, int j) {
      return j == 0 ? random.uniform(start, start + 50) : random.normal();
    };
  };
  const auto law = [](Point x, double noise) { return 4 * x[0] - x[1] + noise; };
  EXPECT_LT(
      mae_of(by_default(table_of(1000, 3, from(0), law, 1)), table_of(1000, 3, from(50), law, 2)),
      1);
}

TEST(Laws, ASmoothLawWithNoNoiseNeedsFewRows) {
  const auto draw = [](Random& random, int) { return random.uniform(); };
  const auto law = [](Point x, double) {
    return 40 * std::sqrt(1 + x[0]) * (1 + x[1] * x[2]) / (2 + x[3]);
  };
  EXPECT_LT(mae_of(by_default(table_of(200, 4, draw, law, 1)), table_of(2000, 4, draw, law, 2)),
            0.01);
}

TEST(Laws, HundredsOfLabelsWhoseEffectsAddUpAreLearned) {
  const auto labelled = [](int seed) {
    const auto draw = [](Random& random, int j) { return random.below(j == 0 ? 300 : 100); };
    const auto law = [](Point x, double noise) {
      return 5 * (std::sin(x[0] * x[0]) + std::cos(7 * x[1])) + 0.5 * noise;
    };
    Table table = table_of(3500, 2, draw, law, seed);
    for (Column& column : std::span(table.columns).first(2)) {
      column.kind = ColumnKind::category;
      for (int label = 0; label < 300; ++label) column.labels.push_back(fmt::format("l{}", label));
    }
    return table;
  };
  EXPECT_LT(mae_of(by_default(labelled(1)), labelled(2)), 0.47);
}

}  // namespace
}  // namespace architope::test
