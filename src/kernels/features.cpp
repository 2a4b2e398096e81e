#include "kernels/features.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/features.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace architope::kernels::HWY_NAMESPACE {

void ramps(const float* x, std::int64_t rows, int width, std::span<const std::int32_t> columns,
           const float* middles, const float* slopes, float bound, float* out) {
  const hn::RebindToSigned<Floats> ints;
  const int count = static_cast<int>(columns.size());
  for (std::int64_t r = 0; r < rows; ++r, x += width, out += count) {
    out = std::copy_n(x, width, out);
    for (int j = 0; j < count; j += kLanes) {
      const std::size_t left = count - j;
      const auto at = hn::LoadN(ints, columns.data() + j, left);
      const Vec value =
          width <= kLanes ? hn::TableLookupLanes(hn::LoadN(d, x, width), hn::IndicesFromVec(d, at))
                          : hn::GatherIndex(d, x, at);
      const Vec rise =
          hn::Mul(hn::Sub(value, hn::LoadN(d, middles + j, left)), hn::LoadN(d, slopes + j, left));
      hn::StoreN(hn::Clamp(rise, hn::Set(d, -bound), hn::Set(d, bound)), d, out + j, left);
    }
  }
}

void ranks(const float* x, std::int64_t rows, int width, int count, const float* starts,
           const float* slopes, const float* heights, float* out) {
  for (std::int64_t r = 0; r < rows; ++r) {
    for (int j = 0; j < width; ++j) {
      const Vec value = hn::Set(d, *x++);
      Vec sum = hn::Zero(d);
      for (int k = j * count, end = k + count; k < end; k += kLanes) {
        const Vec rise = hn::Mul(hn::Sub(value, hn::LoadN(d, starts + k, end - k)),
                                 hn::LoadN(d, slopes + k, end - k));
        sum = hn::Add(sum, hn::Clamp(rise, hn::Zero(d), hn::Set(d, 1)));
      }
      *out++ = hn::ReduceSum(d, sum) * heights[j];
    }
  }
}

void waves(const double* x, std::int64_t rows, int width, const double* frequencies,
           std::span<const double> phases, float height, float* out) {
  const hn::ScalableTag<double> doubles;
  const hn::Rebind<float, decltype(doubles)> halves;
  const int count = static_cast<int>(phases.size()), lanes = hn::Lanes(doubles);
  // sin(2 pi t) / t on [-1/4, 1/4] as Taylor's polynomial in t^2, highest power first.
  constexpr float kSeries[] = {-15.094643F, 42.058694F,  -76.705860F,
                               81.605249F,  -41.341702F, 6.2831853F};
  for (std::int64_t r = 0; r < rows; ++r, x += width, out += count) {
    for (int j = 0; j < count; j += lanes) {
      const std::size_t left = count - j;
      auto angle = hn::LoadN(doubles, phases.data() + j, left);
      for (int i = 0; i < width; ++i) {
        angle = hn::MulAdd(hn::Set(doubles, x[i]),
                           hn::LoadN(doubles, frequencies + i * count + j, left), angle);
      }
      const auto turns = hn::Mul(angle, hn::Set(doubles, std::numbers::inv_pi / 2));
      const auto within = hn::DemoteTo(halves, hn::Sub(turns, hn::Round(turns)));
      const auto size = hn::Abs(within);
      const auto t = hn::CopySign(hn::Min(size, hn::Sub(hn::Set(halves, 0.5F), size)), within);
      auto sum = hn::Set(halves, kSeries[0]);
      ARCHITOPE_EACH(k, 5) sum = hn::MulAdd(sum, hn::Mul(t, t), hn::Set(halves, kSeries[k + 1]));
      hn::StoreN(hn::Mul(hn::Mul(sum, t), hn::Set(halves, height)), halves, out + j, left);
    }
  }
}

}  // namespace architope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace architope::kernels {

HWY_EXPORT(ramps);
HWY_EXPORT(ranks);
HWY_EXPORT(waves);

void ramp_rows(const float* x, std::int64_t rows, int width, std::span<const std::int32_t> columns,
               const float* middles, const float* slopes, float bound, float* out) {
  HWY_DYNAMIC_DISPATCH(ramps)(x, rows, width, columns, middles, slopes, bound, out);
}

void rank_rows(const float* x, std::int64_t rows, int width, int ramps, const float* starts,
               const float* slopes, const float* heights, float* out) {
  HWY_DYNAMIC_DISPATCH(ranks)(x, rows, width, ramps, starts, slopes, heights, out);
}

void wave_rows(const double* x, std::int64_t rows, int width, const double* frequencies,
               std::span<const double> phases, float height, float* out) {
  HWY_DYNAMIC_DISPATCH(waves)(x, rows, width, frequencies, phases, height, out);
}

}  // namespace architope::kernels
#endif
