// Vectors, padded matrices and unrolled loops, for the SIMD target being compiled.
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

/// An odd number of cache lines a row, so that a column spreads over all cache sets.
constexpr std::ptrdiff_t stride_for(int columns) { return round_up(columns, 16) | 16; }

/// Rows of floats, each padded to whole vectors.
struct Matrix {
  float* data = nullptr;
  std::ptrdiff_t stride = 0;
  [[nodiscard]] float* row(std::ptrdiff_t r) const { return data + r * stride; }
};

struct OwnedMatrix : Matrix {
  OwnedMatrix() = default;
  OwnedMatrix(int rows, int columns) {
    stride = stride_for(columns);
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

// NOLINTNEXTLINE(bugprone-macro-parentheses): `i` is declared.
#define ARCHITOPE_EACH(i, n) _Pragma("GCC unroll 16") for (int i = 0; (i) < (n); ++(i))

#define ARCHITOPE_INLINE_BODY HWY_ATTR __attribute__((always_inline))

/// Where vector `i` of a tile lies, for tiles that are V vectors wide.
template <int V>
HWY_INLINE float* in_tile(Matrix m, int row, int column, int i) {
  return m.row(row + i / V) + column + i % V * kLanes;
}

/// Copies a row, and pads it with zeros to whole vectors.
HWY_INLINE void copy_row(const float* from, int width, float* to) {
  int j = 0;
  for (; j + kLanes <= width; j += kLanes) hn::Store(hn::LoadU(d, from + j), d, to + j);
  if (j < width) hn::Store(hn::LoadN(d, from + j, width - j), d, to + j);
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

/// The same in runs of N, N / 2 and so on, which takes less code.
template <int N, class Body>
HWY_INLINE void in_halves(int total, const Body& body, int start = 0) {
  for (; start + N <= total; start += N) body(Count<N>{}, start);
  if constexpr (N > 1) in_halves<N / 2>(total, body, start);
}

}  // namespace architope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
