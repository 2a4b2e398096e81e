#include "report/statistics.h"

#include <gtest/gtest.h>

#include <random>

namespace architope::report_detail {
namespace {

TEST(ErrorSums, LeaveOutRowsThatAreNotFiniteAndZeroTargetsFromMape) {
  const std::vector<double> actual{2, 0, 5, NAN}, predicted{5, 4, INFINITY, 1};
  const ErrorSums sums = error_sums({actual}, {predicted}, all_rows(4));
  EXPECT_DOUBLE_EQ(sums.mae(), 3.5);
  EXPECT_DOUBLE_EQ(sums.mape(), 1.5);
  EXPECT_DOUBLE_EQ(sums.rmse(), std::sqrt(12.5));
}

TEST(Bootstrap, IntervalMatchesTheoryWithAndWithoutGrouping) {
  for (const std::size_t count : {800, 50'000}) {
    std::mt19937_64 random(count);
    std::vector<double> actual(count), baseline(count, 1), predicted(count);
    for (double& value : predicted) value = std::uniform_real_distribution()(random);
    const Gain gain = paired_gains({actual}, {baseline}, {predicted}, all_rows(count)).mae;
    const double width = 2 * 1.96 / std::sqrt(12.0 * count);
    EXPECT_NEAR(gain.value, 0.5, width);
    EXPECT_NEAR(gain.high - gain.low, width, 0.15 * width);
  }
}

TEST(Bootstrap, PairingFindsASmallSteadyGainAmongLargeErrors) {
  std::vector<double> actual(200), baseline(200), predicted(200);
  for (int i = 0; i < 200; ++i) {
    baseline[i] = 1 + i;
    predicted[i] = baseline[i] - 0.1;
  }
  EXPECT_GT(paired_gains({actual}, {baseline}, {predicted}, all_rows(200)).mae.low, 0);
}

TEST(Bootstrap, AFewRowsAreNeverBeyondNoise) {
  const std::vector<double> actual(3, 0), baseline(3, 2), predicted(3, 1);
  const Gain gain = paired_gains({actual}, {baseline}, {predicted}, all_rows(3)).mae;
  EXPECT_EQ(gain.value, 0.5);
  EXPECT_FALSE(gain.beyond_noise());
}

}  // namespace
}  // namespace architope::report_detail
