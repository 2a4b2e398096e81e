#include "features/pairs.h"
#include "support/tables.h"

namespace architope::test {
namespace {

double accuracy_with(int pairs, const std::function<Table(int)>& draw) {
  Options options = brief_options();
  options.candidates = {
      {{"family", "trees"}, {"leaves", 4}, {"epochs", 60}, {"rate", 0.2}, {"pairs", pairs}}};
  return evaluate(model_from_bytes(model_to_bytes(fit(draw(1), options))), draw(2))["accuracy"];
}

TEST(Pairs, ARatioIsFoundAmongManyColumns) {
  const auto draw = [](int seed) {
    Random random(seed);
    const Column size = column_of("size", 1500, [&](int) { return std::exp(3 * random.normal()); });
    Table table;
    for (int j = 0; j < 12; ++j)
      table.columns.push_back(column_of(fmt::format("x{}", j), 1500, [&](int row) {
        return size.values[row] * random.uniform(1, 2);
      }));
    table.columns.push_back(column_of("y", 1500, [&](int row) {
      return table.columns[3].values[row] > 1.1 * table.columns[8].values[row];
    }));
    return table;
  };
  EXPECT_LT(accuracy_with(0, draw), 0.9);
  EXPECT_GT(accuracy_with(2, draw), 0.98);
}

TEST(Pairs, ACrossOfCategoriesIsFound) {
  const auto draw = [](int seed) {
    Random random(seed);
    Table table;
    for (const char* name : {"a", "b", "c", "d"}) {
      Column& column = table.columns.emplace_back(
          column_of(name, 3000, [&](int) { return random.below(15); }, ColumnKind::category));
      for (int i = 0; i < 15; ++i) column.labels.push_back(fmt::format("{}{}", name, i));
    }
    table.columns.push_back(column_of("y", 3000, [&](int row) {
      return derive_seed(std::lround(table.columns[1].values[row]),
                         std::lround(table.columns[3].values[row])) %
             2;
    }));
    return table;
  };
  EXPECT_LT(accuracy_with(0, draw), 0.8);
  EXPECT_GT(accuracy_with(1, draw), 0.98);
}

TEST(Pairs, TheLoopsEqualTheirPlainTwinsAndRareCrossesAreUnseen) {
  const Input labels{.levels = {"p", "q"}};
  const Tensor x =
      to_tensor<double>({0, 1, 0, 1, 0, 1, 1, 1, 1, 1, -1, 0, NAN, 0, -1, 0, 0, 5, 1, 0})
          .view({-1, 2});
  const Dataset data{{labels, labels}, x};
  const ModulePtr module =
      fit_pairs(
          {{Pair::Kind::cross, 0, 1}, {Pair::Kind::ratio, 0, 1}, {Pair::Kind::difference, 0, 1}},
          data, all_rows(10))
          .module;
  const Tensor looped = forward_rows(*module, x).nan_to_num(99);
  EXPECT_EQ(to_vector<double>(looped.select(1, 4)),
            (std::vector<double>{1, 1, 1, -1, -1, 0, 0, 0, -1, -1}));
  EXPECT_EQ(to_vector<double>(looped.select(1, 2)),
            (std::vector<double>{0, 0, 0, 1, 1, 99, 99, 99, 0, 99}));
  // The loops read only rows that lie side by side.
  EXPECT_EQ(gap(module->forward(x.t().contiguous().t()).nan_to_num(99), looped), 0);
}

}  // namespace
}  // namespace architope::test
