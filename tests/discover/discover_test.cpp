#include <ranges>

#include "discover/links.h"
#include "discover/tree.h"
#include "support/support.h"

namespace architope::test {
namespace {

Model fit_unaided(const Table& table, const Names& dropped = {"part"}) {
  Options options = brief_options("auto");
  options.drop = dropped;
  return fit(table, options);
}

/// The share of rows that lie in the commonest true part of their found part.
double purity(const Model& model, const Table& table) {
  std::map<int, std::map<double, int>> counts;
  for (int row = 0; const int part : to_vector<int>(model.predict(table).part)) {
    ++counts[part][table.column("part").values[row++]];
  }
  double agreeing = 0;
  for (const auto& [part, by_truth] : counts) {
    agreeing += std::ranges::max(by_truth | std::views::values);
  }
  return agreeing / static_cast<double>(table.rows());
}

TEST(Communities, WeakLinksDivideTwoCliques) {
  std::vector<Link> links;
  for (int i = 0; i < 10; ++i) {
    for (int j = 0; j < i; ++j) links.push_back({j, i, i % 2 == j % 2 ? 1 : 0.01});
  }
  EXPECT_THAT(communities(10, links, 1), testing::ElementsAre(0, 1, 0, 1, 0, 1, 0, 1, 0, 1));
}

TEST(Thresholds, FindARoundCutInTheColumnThatDecides) {
  const Tensor x = (uniform({2000, 2}, 50, 1).floor() + 0.5).to(at::kDouble);
  const Tensor above = x.slice(1, 1).gt(20).to(at::kDouble);
  const Dataset data{{{{"a"}}, {{"b"}}}, x};
  const Stakes stakes{above.squeeze(1).to(at::kLong), at::cat({above, 1 - above}, 1)};
  const auto boxes = cheapest_boxes(data, all_rows(2000), stakes, {0, 1});
  ASSERT_EQ(boxes.size(), 2);
  EXPECT_EQ(boxes[0].part + ": " + describe(boxes[0], data.inputs), "0: b < 20");
  EXPECT_EQ(boxes[1].part + ": " + describe(boxes[1], data.inputs), "1: b >= 20");
}

TEST(Discovery, FindsObliqueBordersFromTheInputsAlone) {
  const Table table = pattern("oblique", 5000);
  const Model model = fit_unaided(table);
  EXPECT_EQ(model.network->partition()->size(), 3);
  EXPECT_GT(purity(model, table), 0.98);
  EXPECT_THAT(model.network->partition()->rule(0), HasSubstr("mostly"));
}

TEST(Discovery, DescribesBoxesByTheirThresholds) {
  const Table table = pattern("boxes", 5000);
  const Model model = fit_unaided(table);
  EXPECT_EQ(model.network->partition()->kind(), "boxes");
  EXPECT_GT(purity(model, table), 0.99);
}

TEST(Discovery, SaysThatOnePartIsBestOnASmoothLawAndOnNoise) {
  for (const char* kind : {"smooth", "noise"}) {
    const Model model = fit_unaided(pattern(kind, 3000));
    EXPECT_EQ(model.network->partition()->size(), 0) << kind;
    EXPECT_THAT(Json(model.record.remarks).dump(), HasSubstr("One part is best")) << kind;
  }
}

TEST(Discovery, TakesACategoryOfTheTableWhoseLabelsHaveLawsOfTheirOwn) {
  Table table = pattern("oblique", 4000, 8);
  const auto &x1 = table.columns[0].values, &x2 = table.columns[1].values;
  auto &part = table.columns[3].values, &y = table.columns[4].values;
  for (std::size_t row = 0; row < y.size(); ++row) {
    part[row] = static_cast<double>(row % 8);
    y[row] = std::sin((2 + part[row] / 2) * x1[row] + (part[row] - 4) * x2[row] + part[row]);
  }
  const Model model = fit_unaided(table, {});
  EXPECT_EQ(model.record.partition, "part");
  EXPECT_EQ(purity(model, table), 1);
}

}  // namespace
}  // namespace architope::test
