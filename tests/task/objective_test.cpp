#include "task/objective.h"

#include "support/support.h"

namespace architope::test {
namespace {

TEST(Objective, IsTheWeightedLossInTheTargetsUnits) {
  const Dataset data{{}, at::zeros({2, 1}), to_tensor<double>({10, 20}).view({2, 1}), {0.5F, 1.5F}};
  const Rows rows = all_rows(2);
  const auto mean = [&](const std::string& loss, double first = 12) {
    const Tensor predicted = to_tensor<double>({first, 10}).view({2, 1});
    return Objective(make_task(loss), data, rows).mean(predicted, rows);
  };
  EXPECT_DOUBLE_EQ(mean("mae"), (0.5 * 2 + 1.5 * 10) / 2);
  EXPECT_DOUBLE_EQ(mean("mse"), (0.5 * 4 + 1.5 * 100) / 2);
  EXPECT_DOUBLE_EQ(mean("quantile:0.75"), (0.5 * 0.5 + 1.5 * 7.5) / 2);
  EXPECT_DOUBLE_EQ(mean("huber:1"), (0.5 * 0.4 + 1.5 * 7.5) / 2);  // The deviation is 5.
  EXPECT_EQ(mean("mae", NAN), INFINITY);
}

TEST(Objective, UnknownLossIsRefusedWithTheChoices) {
  for (const char* text : {"l1", "quantile", "quantile:1", "huber:-1", "huber:1x", "tweedie:2",
                           "poisson:1", "quantile:0.1,0.1", "quantile:0.1,"}) {
    EXPECT_THAT(refusal<UsageError>([&] { make_task(text); }), HasSubstr("quantile:Q"));
  }
}

}  // namespace
}  // namespace architope::test
