#include "kernels/nearest.h"

#include "base/random.h"
#include "nn/tensors.h"
#include "support/targets.h"

namespace architope::test {
namespace {

TEST(Nearest, FindsWhatBruteForceDoesWithTiesByIndex) {
  constexpr int kDims = 3;
  const float low[kDims] = {4, 2, 9}, point[kDims] = {4, 2, 9}, box[kDims] = {6, 2, 12};
  for (const int size : {1, 15, 16, 17, 1003}) {
    // Whole numbers make the distances exact, and many of them equal.
    Random random(size);
    std::vector<float> points(kDims * size);
    for (float& value : points) value = static_cast<float>(random.below(16));
    for (const float* high : {point, box}) {
      Rows order = all_rows(size);
      std::ranges::stable_sort(order, {}, [&](int i) {
        float sum = 0;
        for (int j = 0; j < kDims; ++j) {
          const float value = points[j * size + i],
                      off = value - std::clamp(value, low[j], high[j]);
          sum += off * off;
        }
        return sum;
      });
      for (const int count : {1, 8, 100}) {
        const Rows expected(order.begin(), order.begin() + std::min(count, size));
        on_each_target([&] {
          EXPECT_EQ(kernels::nearest(points.data(), kDims, size, low, high, count), expected);
        });
      }
    }
  }
}

}  // namespace
}  // namespace architope::test
