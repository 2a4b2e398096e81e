// Vectors, padded matrices and the exponential, for the SIMD target being compiled.
#if defined(ARCHITOPE_SIMD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ARCHITOPE_SIMD_INL_H
#undef ARCHITOPE_SIMD_INL_H
#else
#define ARCHITOPE_SIMD_INL_H
#endif

#include <hwy/aligned_allocator.h>
#include <hwy/highway.h>

#include <algorithm>
#include <cstddef>
#include <numbers>
#include <type_traits>

#if HWY_ARCH_X86
#include <xmmintrin.h>
#endif

HWY_BEFORE_NAMESPACE();
namespace architope::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Vec = hn::Vec<Floats>;
inline constexpr Floats d;
inline constexpr int kLanes = hn::MaxLanes(d);

constexpr int round_up(int n, int multiple) { return (n + multiple - 1) / multiple * multiple; }

/// Rows of floats, each padded to whole vectors.
struct Matrix {
  float* data = nullptr;
  std::ptrdiff_t stride = 0;
  [[nodiscard]] float* row(std::ptrdiff_t r) const { return data + r * stride; }
};

struct OwnedMatrix : Matrix {
  OwnedMatrix() = default;
  OwnedMatrix(int rows, int columns) {
    // An odd number of cache lines a row, so that a column spreads over all cache sets.
    stride = round_up(columns, 16) | 16;
    storage = hwy::AllocateAligned<float>(std::max(rows, 1) * stride);
    data = storage.get();
    if (data == nullptr) throw std::bad_alloc();
    std::fill_n(data, rows * stride, 0.0F);
  }
  hwy::AlignedFreeUniquePtr<float[]> storage;
};

/// Decayed moments and saturated units reach denormals, which cost x86 a hundred cycles each.
struct FlushDenormals {
#if HWY_ARCH_X86
  FlushDenormals() : saved(_mm_getcsr()) { _mm_setcsr(saved | 0x8040U); }
  ~FlushDenormals() { _mm_setcsr(saved); }
  unsigned saved;
#endif
};

/// N vectors that go through each operation together, which hides the latency of long chains.
template <int N>
struct Vecs {
  Vec at[N];
};

#define ARCHITOPE_EACH(i, n) _Pragma("GCC unroll 16") for (int i = 0; (i) < (n); ++(i))

/// exp(factor * x) + addend, to a relative 2e-7; the exponent saturates at +-80.
template <int N>
HWY_INLINE Vecs<N> exp_plus(Vecs<N> x, float factor, float addend) {
  const hn::RebindToSigned<Floats> ints;
  const float limit = 80 / (factor < 0 ? -factor : factor);
  const Vec to_base2 = hn::Set(d, factor * std::numbers::log2e_v<float>);
  // Adding this rounds to an integer and leaves it, with the exponent's bias, in the low bits.
  const Vec shifter = hn::Set(d, 0x1.8p23F + 127);
  // 2^f on [-1/2, 1/2], highest power first.
  constexpr float kMinimax[] = {1.3264727e-3F, 9.6715127e-3F, 5.5507337e-2F, 0.24022242F, 0.69314698F, 1};
  Vecs<N> whole, power;
  ARCHITOPE_EACH(i, N) x.at[i] = hn::Clamp(x.at[i], hn::Set(d, -limit), hn::Set(d, limit));
  ARCHITOPE_EACH(i, N) whole.at[i] = hn::MulAdd(x.at[i], to_base2, shifter);
  ARCHITOPE_EACH(i, N) x.at[i] = hn::MulAdd(x.at[i], to_base2, hn::Sub(shifter, whole.at[i]));
  ARCHITOPE_EACH(i, N) power.at[i] = hn::Set(d, kMinimax[0]);
  ARCHITOPE_EACH(k, 5) {
    ARCHITOPE_EACH(i, N) power.at[i] = hn::MulAdd(power.at[i], x.at[i], hn::Set(d, kMinimax[k + 1]));
  }
  ARCHITOPE_EACH(i, N) {
    const Vec scale = hn::BitCast(d, hn::ShiftLeft<23>(hn::BitCast(ints, whole.at[i])));
    x.at[i] = hn::MulAdd(power.at[i], scale, hn::Set(d, addend));
  }
  return x;
}

template <int N>
using Count = std::integral_constant<int, N>;

/// Calls `body(Count<n>, start)` over [0, total): runs of N, then one shorter run.
template <int N, class Body>
HWY_INLINE void in_runs(int total, const Body& body, int start = 0) {
  for (; start + N <= total; start += N) body(Count<N>{}, start);
  if constexpr (N > 1) {
    if (start < total) in_runs<N - 1>(total, body, start);
  }
}

}  // namespace architope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
