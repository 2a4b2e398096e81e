#include "kernels/nearest.h"

#include <bit>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/nearest.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace architope::kernels::HWY_NAMESPACE {

std::vector<std::int32_t> find_nearest(const float* points, int dims, std::int32_t size,
                                       const float* low, const float* high, int count) {
  // Distances are not negative, so their bits sort as they do; the index breaks ties.
  std::vector<std::uint64_t> found;
  float bound = INFINITY;
  const auto prune = [&] {
    std::nth_element(found.begin(), found.begin() + count - 1, found.end());
    found.resize(count);
    bound = std::bit_cast<float>(static_cast<std::uint32_t>(found.back() >> 32));
  };
  // Blocks are visited with a stride, or rows sorted by place or time would each beat the last.
  const std::int64_t blocks = (size + kLanes - 1) / kLanes,
                     stride = blocks % 7919 == 0 ? 1 : 7919 % blocks;
  for (std::int64_t visited = 0, block = 0; visited < blocks; ++visited) {
    const std::int64_t first = block * kLanes, lanes = std::min<std::int64_t>(kLanes, size - first);
    block += stride - (block + stride < blocks ? 0 : blocks);
    Vec sum = hn::Zero(d);
    for (std::int64_t j = 0; j < dims; ++j) {
      const float* at = points + j * size + first;
      const Vec x = lanes == kLanes ? hn::LoadU(d, at) : hn::LoadN(d, at, lanes);
      const Vec gap = hn::Sub(x, hn::Clamp(x, hn::Set(d, low[j]), hn::Set(d, high[j])));
      sum = hn::MulAdd(gap, gap, sum);
    }
    if (hn::AllFalse(d, hn::Le(sum, hn::Set(d, bound)))) continue;
    float distances[kLanes];
    hn::StoreU(sum, d, distances);
    for (int i = 0; i < lanes; ++i) {
      if (distances[i] > bound) continue;
      found.push_back(std::uint64_t{std::bit_cast<std::uint32_t>(distances[i])} << 32 |
                      (first + i));
    }
    if (std::ssize(found) >= 2 * count) prune();
  }
  if (std::ssize(found) > count) prune();
  std::ranges::sort(found);
  return {found.begin(), found.end()};
}

}  // namespace architope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace architope::kernels {

HWY_EXPORT(find_nearest);

std::vector<std::int32_t> nearest(const float* points, int dims, std::int32_t size,
                                  const float* low, const float* high, int count) {
  return HWY_DYNAMIC_DISPATCH(find_nearest)(points, dims, size, low, high, count);
}

}  // namespace architope::kernels
#endif
