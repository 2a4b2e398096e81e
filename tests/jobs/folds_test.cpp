#include "jobs/folds.h"

#include <set>

#include "problem/problem.h"
#include "support/support.h"

namespace architope::test {
namespace {

// The known values are scikit-learn's.

TEST(Folds, SplitIsScikitLearns) {
  Rows rows = all_rows(13);
  for (auto& row : rows) row += 100;
  const Fold fold = random_split(rows, 0.3, 2000);
  EXPECT_EQ(fold.train, (Rows{103, 109, 110, 107, 102, 104, 112, 108, 106}));
  EXPECT_EQ(fold.held, (Rows{105, 100, 101, 111}));
}

TEST(Folds, ShuffledFoldsAreScikitLearns) {
  std::vector<Rows> held;
  for (const FoldPtr& fold : shuffled_folds(all_rows(14), 4, 2000)) {
    held.push_back(fold->held);
    Rows both;
    std::ranges::merge(fold->train, fold->held, std::back_inserter(both));
    EXPECT_EQ(both, all_rows(14));
  }
  EXPECT_EQ(held, (std::vector<Rows>{{0, 1, 5, 12}, {3, 9, 10, 11}, {2, 4, 7}, {6, 8, 13}}));
}

TEST(Folds, FewerRowsThanFoldsGiveNoEmptyFold) {
  EXPECT_EQ(shuffled_folds(all_rows(3), 4, 1).size(), 3);
  EXPECT_TRUE(shuffled_folds(all_rows(1), 4, 1).empty());
}

TEST(Folds, CaliforniaSplitsAsInThePaper) {
  const std::string published = real_data("as-published/housing.csv");
  if (published.empty()) GTEST_SKIP() << "The real tables are absent.";
  Options options = read_options(ARCHITOPE_SOURCE "/configs/california.json");
  options.data = published;
  const Problem problem = prepare(read_training_table(options), options, {}, {.split = true});
  const Table known = read_table(real_data("housing.csv"));
  const Column& side = known.column("split");
  const Rows expected = those_where(all_rows(known.rows()), [&](auto row) {
    return side.labels[static_cast<std::size_t>(side.values[row])] == "test";
  });
  EXPECT_EQ(expected.size(), 6193);
  Rows actual = problem.test;
  std::ranges::sort(actual);
  EXPECT_EQ(actual, expected);
}

TEST(Folds, GroupsStayTogetherInFoldsOfLikeSize) {
  std::vector<std::uint64_t> keys(600);
  for (std::size_t row = 0; row < keys.size(); ++row) keys[row] = row * 7 % 61;
  const Rows rows = sample_rows(all_rows(600), 500, 1);
  const Folds folds = grouped_folds(rows, keys, 4, 9);
  ASSERT_EQ(folds.size(), 4);
  std::multiset<std::int32_t> held;
  for (const FoldPtr& fold : folds) {
    std::set<std::uint64_t> seen;
    for (const auto row : fold->train) seen.insert(keys[row]);
    for (const auto row : fold->held) EXPECT_FALSE(seen.contains(keys[row]));
    EXPECT_NEAR(fold->held.size(), 125, 10);
    held.insert(fold->held.begin(), fold->held.end());
  }
  EXPECT_EQ(Rows(held.begin(), held.end()), rows);
}

TEST(Folds, ForwardFoldsTrainOnlyOnThePast) {
  std::vector<double> times(800);
  for (int row = 0; row < 800; ++row) times[row] = row * 37 % 200;  // Four rows at each time.
  const auto time_of = [&](auto row) { return times[row]; };
  const Folds folds = forward_folds(all_rows(800), times, 4);
  ASSERT_EQ(folds.size(), 4);
  std::size_t left = 800;
  for (const FoldPtr& fold : folds) {
    EXPECT_LT(times[std::ranges::max(fold->train, {}, time_of)],
              times[std::ranges::min(fold->held, {}, time_of)]);
    EXPECT_NEAR(fold->held.size(), 100, 4);
    EXPECT_EQ(fold->train.size(), left -= fold->held.size());
  }
}

TEST(Folds, EqualRowsShareAKey) {
  const auto keys = duplicate_keys(to_tensor<double>({1, 2, 2, 1, 1, 2}).view({3, 2}));
  EXPECT_EQ(keys[0], keys[2]);
  EXPECT_NE(keys[0], keys[1]);
}

}  // namespace
}  // namespace architope::test
