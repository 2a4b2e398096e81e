// The one matrix product behind every layer, forward and backward.
#if defined(ARCHITOPE_MATMUL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ARCHITOPE_MATMUL_INL_H
#undef ARCHITOPE_MATMUL_INL_H
#else
#define ARCHITOPE_MATMUL_INL_H
#endif

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace architope::kernels::HWY_NAMESPACE {

// Accumulators take 24 of 32 registers, or 12 of 16.
inline constexpr int kTileRows = 6;
inline constexpr int kTileVectors = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM_A64 ? 4 : 2;

/// c = start + a b. `start` is null for zero, has stride 0 for a bias, and is `c` to accumulate.
struct Product {
  Matrix a, b, start, c;
  int rows = 0, depth = 0, columns = 0;
};

template <bool kTransposeA, int R, int V>
HWY_INLINE void multiply_tile(const Product& p, int row, int column) {
  Vec sum[R][V];
  if (p.start.data == nullptr) {
    ARCHITOPE_EACH(r, R) ARCHITOPE_EACH(v, V) sum[r][v] = hn::Zero(d);
  } else {
    ARCHITOPE_EACH(r, R) ARCHITOPE_EACH(v, V) {
      sum[r][v] = hn::LoadU(d, p.start.row(row + r) + column + v * kLanes);
    }
  }
  const float* a = kTransposeA ? p.a.data + row : p.a.row(row);
  const float* b = p.b.data + column;
  const auto a_row = kTransposeA ? 1 : p.a.stride, a_step = kTransposeA ? p.a.stride : 1;
#pragma GCC unroll 2
  for (int left = p.depth; left > 0; --left) {
    Vec right[V];
    ARCHITOPE_EACH(v, V) right[v] = hn::LoadU(d, b + v * kLanes);
    ARCHITOPE_EACH(r, R) {
      const Vec factor = hn::Set(d, a[r * a_row]);
      ARCHITOPE_EACH(v, V) sum[r][v] = hn::MulAdd(factor, right[v], sum[r][v]);
    }
    a += a_step;
    b += p.b.stride;
  }
  ARCHITOPE_EACH(r, R) ARCHITOPE_EACH(v, V) {
    hn::StoreU(sum[r][v], d, p.c.row(row + r) + column + v * kLanes);
  }
}

/// One panel of `b` stays in the first-level cache while the rows of `a` stream past it.
template <bool kTransposeA, int V>
HWY_NOINLINE void multiply_panel(const Product& product, int column) {
  const Product p = product;  // A local copy cannot alias the stores, so it stays in registers.
  // A narrow panel needs more rows to keep the multiply-add units busy.
  in_runs<V == 1 ? 2 * kTileRows : kTileRows>(p.rows, [&](auto rows, int row) HWY_ATTR {
    multiply_tile<kTransposeA, rows(), V>(p, row, column);
  });
}

template <bool kTransposeA>
void multiply(Product p) {
  constexpr int kDepthBlock = 24 * 1024 / (kTileVectors * kLanes * sizeof(float));
  for (int left = p.depth; left > 0; left -= kDepthBlock) {
    p.depth = std::min(left, kDepthBlock);
    in_runs<kTileVectors>(round_up(p.columns, kLanes) / kLanes, [&](auto vectors, int at) HWY_ATTR {
      multiply_panel<kTransposeA, vectors()>(p, at * kLanes);
    });
    p.a.data += p.depth * (kTransposeA ? p.a.stride : 1);
    p.b.data = p.b.row(p.depth);
    p.start = p.c;
  }
}

/// out[r, k] = bias[k] + h[r, :] . weights[k, :]. An output layer is too narrow for tiles.
inline void multiply_narrow(Matrix h, Matrix weights, const float* bias, int rows, int depth,
                            int outputs, float* out) {
  in_runs<8>(rows, [&](auto count, int row) HWY_ATTR {
    constexpr int R = count();
    for (int k = 0; k < outputs; ++k) {
      Vec sum[R];
      ARCHITOPE_EACH(r, R) sum[r] = hn::Zero(d);
      for (int j = 0; j < depth; j += kLanes) {
        const Vec w = hn::Load(d, weights.row(k) + j);
        ARCHITOPE_EACH(r, R) sum[r] = hn::MulAdd(hn::Load(d, h.row(row + r) + j), w, sum[r]);
      }
      ARCHITOPE_EACH(r, R) out[(row + r) * outputs + k] = bias[k] + hn::ReduceSum(d, sum[r]);
    }
  });
}

/// Both matrices must be padded to multiples of 4 in each direction.
inline void transpose(Matrix from, int rows, int columns, Matrix to) {
  const hn::FixedTag<float, 4> four;
  for (int i = 0; i < rows; i += 4) {
    for (int j = 0; j < columns; j += 4) {
      hn::Vec<decltype(four)> v[4];
      ARCHITOPE_EACH(k, 4) v[k] = hn::Load(four, from.row(i + k) + j);
      ARCHITOPE_EACH(round, 2) {
        const auto a = v[0], b = v[1], c = v[2], e = v[3];
        v[0] = hn::InterleaveLower(four, a, c);
        v[1] = hn::InterleaveUpper(four, a, c);
        v[2] = hn::InterleaveLower(four, b, e);
        v[3] = hn::InterleaveUpper(four, b, e);
      }
      ARCHITOPE_EACH(k, 4) hn::Store(v[k], four, to.row(j + k) + i);
    }
  }
}

}  // namespace architope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
