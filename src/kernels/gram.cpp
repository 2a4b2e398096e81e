#include "kernels/gram.h"

#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gram.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace architope::kernels::HWY_NAMESPACE {

void gram_of(const double* x, std::int64_t rows, int width, double* out) {
  constexpr hn::ScalableTag<double> doubles;
  constexpr int kWide = hn::MaxLanes(doubles), kTile = 4, kBlock = 64;
  const std::ptrdiff_t stride = round_up(width, std::max(2 * kWide, kTile));
  std::vector<double> block(kBlock * stride), sums(stride * stride);
  for (std::int64_t first = 0; first < rows; first += kBlock) {
    const int count = std::min<std::int64_t>(kBlock, rows - first);
    for (int r = 0; r < count; ++r) std::copy_n(x + (first + r) * width, width, &block[r * stride]);
    for (int i = 0; i < width; i += kTile) {
      for (int j = 0; j < i + kTile; j += 2 * kWide) {
        const auto at = [&](int k) { return &sums[(i + k / 2) * stride + j + k % 2 * kWide]; };
        hn::Vec<decltype(doubles)> sum[2 * kTile];
        ARCHITOPE_EACH(k, 2 * kTile) sum[k] = hn::LoadU(doubles, at(k));
        for (const double *row = block.data(), *end = row + count * stride; row < end;
             row += stride) {
          ARCHITOPE_EACH(k, 2 * kTile) {
            sum[k] = hn::MulAdd(hn::Set(doubles, row[i + k / 2]),
                                hn::LoadU(doubles, row + j + k % 2 * kWide), sum[k]);
          }
        }
        ARCHITOPE_EACH(k, 2 * kTile) hn::StoreU(sum[k], doubles, at(k));
      }
    }
  }
  for (std::ptrdiff_t i = 0; i < width; ++i) {
    for (std::ptrdiff_t j = 0; j <= i; ++j)
      out[i * width + j] = out[j * width + i] = sums[i * stride + j];
  }
}

}  // namespace architope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace architope::kernels {

HWY_EXPORT(gram_of);

void gram(const double* x, std::int64_t rows, int width, double* out) {
  HWY_DYNAMIC_DISPATCH(gram_of)(x, rows, width, out);
}

}  // namespace architope::kernels
#endif
