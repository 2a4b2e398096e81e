#include "paper/units.h"

#include <numeric>

#include "base/random.h"
#include "support/support.h"

namespace architope::test {
namespace {

using Sizes = std::vector<std::int64_t>;

TEST(Allocation, AddsUpToTheBudgetWithAUnitForEachPart) {
  Random random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    Sizes rows(1 + random.below(12));
    for (auto& count : rows) count = std::lround(std::pow(10, random.uniform(-1, 6)));
    const int total = std::ssize(rows) + random.below(trial % 2 == 0 ? 10 : 20'000);
    const auto units = allocate_units(total, rows, trial % 3 / 2.0);
    ASSERT_EQ(std::reduce(units.begin(), units.end()), total) << trial;
    ASSERT_GE(std::ranges::min(units), 1) << trial;
  }
}

TEST(Allocation, IsWithinAUnitOfTheSquareRootRule) {
  Random random(2);
  for (int trial = 0; trial < 1000; ++trial) {
    Sizes rows(2 + random.below(6));
    double roots = 0;
    for (auto& count : rows) roots += std::sqrt(count = 100 + random.below(10'000));
    const int total = 100 + static_cast<int>(random.below(5000));
    const auto units = allocate_units(total, rows);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      ASSERT_LT(std::abs(units[i] - total * std::sqrt(rows[i]) / roots), 1) << trial;
    }
  }
}

TEST(Allocation, GivesTheLeftoversToTheLargestRemainders) {
  const Sizes rows = {100, 400, 1600};
  // The shares of 10 are 1.43, 2.86 and 5.71.
  EXPECT_EQ(allocate_units(10, rows), std::vector({1, 3, 6}));
  EXPECT_EQ(allocate_units(42, rows, 0), std::vector({14, 14, 14}));
  EXPECT_EQ(allocate_units(42, rows, 1), std::vector({2, 8, 32}));
  EXPECT_THAT(refusal<UsageError>([&] { allocate_units(2, rows); }),
              HasSubstr("2 units are too few for 3 parts"));
}

TEST(GrowthRule, FollowsItsFormula) {
  // 2 * 100^0.5 * n^2 * mass * bound, for masses of 1/2, 3/8 and 1/8.
  EXPECT_EQ(grow_units(100, Sizes{400, 300, 100}, 0.5, 2), std::vector({10, 30, 22}));
  EXPECT_EQ(grow_units(100, Sizes{400, 300, 100}, 0.5, 2, 3), std::vector({30, 90, 67}));
  EXPECT_EQ(grow_units(1, Sizes{1, 999}, 1, 2), std::vector({1, 7}));
}

TEST(GrowthRule, RefusesWhatTheTheoremExcludesAndWhatIsTooLarge) {
  for (const auto& exponents : {std::pair(0.0, 2.0), {0.5, 1.0}}) {
    EXPECT_THAT(
        refusal<UsageError>([&] { grow_units(10, Sizes{1}, exponents.first, exponents.second); }),
        HasSubstr("eta > 0 and delta > 1"));
  }
  EXPECT_THAT(refusal<UsageError>([] { grow_units(1000, Sizes{1}, 2, 2); }),
              HasSubstr("2000000 units"));
}

}  // namespace
}  // namespace architope::test
