// The one matrix product behind every layer, forward and backward.
#if defined(ARCHITOPE_MATMUL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ARCHITOPE_MATMUL_INL_H
#undef ARCHITOPE_MATMUL_INL_H
#else
#define ARCHITOPE_MATMUL_INL_H
#endif

#include "kernels/pairs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace architope::kernels::HWY_NAMESPACE {

// Accumulators take 16 of 32 registers, or 12 of 16. Tiles of 24 were no faster, and left an
// activation no room.
inline constexpr int kTileVectors = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM_A64 ? 4 : 2;

/// c = start + a b. `start` is null for zero, has stride 0 for a bias, and is `c` to accumulate.
struct Product {
  Matrix a, b, start, c;
  int rows = 0, depth = 0, columns = 0;
  bool pairs = false;         ///< Whether each word of `a` and `b` is two bf16 steps of depth.
  std::ptrdiff_t a_step = 1;  ///< From one depth to the next: a transposed `a` has stride 1.
};

/// What a tile's sums go through on their way from the registers to `c`: here, nothing.
struct Unchanged {
  template <int R, int V>
  void apply(Vecs<R * V>& /*sums*/, int /*row*/, int /*column*/) const {}
};

template <bool kPairs, int R, int V>
HWY_INLINE void accumulate(const Product& p, int row, int column, Vecs<R * V>& sum) {
  const float *a = p.a.row(row), *b = p.b.data + column;
#pragma GCC unroll 2
  for (int left = p.depth; left > 0; --left, a += p.a_step, b += p.b.stride) {
    Vec right[V];
    ARCHITOPE_EACH(v, V) right[v] = hn::LoadU(d, b + v * kLanes);
    ARCHITOPE_EACH(r, R) {
      const Vec factor = hn::Set(d, a[r * p.a.stride]);
      ARCHITOPE_EACH(v, V) {
        sum.at[r * V + v] = multiply_add<kPairs>(factor, right[v], sum.at[r * V + v]);
      }
    }
  }
}

template <int R, int V, class Finish>
HWY_INLINE void multiply_tile(const Product& p, const Finish& finish, int row, int column) {
  Vecs<R * V> sum;
  if (p.start.data == nullptr) {
    ARCHITOPE_EACH(i, R * V) sum.at[i] = hn::Zero(d);
  } else {
    ARCHITOPE_EACH(i, R * V) sum.at[i] = hn::LoadU(d, in_tile<V>(p.start, row, column, i));
  }
  if (kHasPairs && p.pairs) {
    accumulate<kHasPairs, R, V>(p, row, column, sum);
  } else {
    accumulate<false, R, V>(p, row, column, sum);
  }
  finish.template apply<R, V>(sum, row, column);
  ARCHITOPE_EACH(i, R * V) hn::Store(sum.at[i], d, in_tile<V>(p.c, row, column, i));
}

/// One panel of `b` stays in the first-level cache while the rows of `a` stream past it.
template <int V, class Finish>
HWY_NOINLINE void multiply_panel(const Product& product, const Finish& ending, int column) {
  const Product p = product;  // Local copies cannot alias the stores, so they stay in registers.
  const Finish finish = ending;
  const auto tile = [&](auto rows, int row)
                        ARCHITOPE_INLINE_BODY { multiply_tile<rows(), V>(p, finish, row, column); };
  // A narrow panel needs more rows to keep the multiply-add units busy.
  constexpr int kRows = 2 * V <= kTileVectors ? 8 : kTileVectors == 4 ? 4 : 6;
  int row = 0;
  for (; row + kRows <= p.rows; row += kRows) tile(Count<kRows>{}, row);
  in_halves<kRows == 4 ? 2 : 4>(p.rows, tile, row);
}

template <class Finish>
void multiply_panels(const Product& p, const Finish& finish) {
  in_runs<kTileVectors>(round_up(p.columns, kLanes) / kLanes, [&](auto vectors, int at) HWY_ATTR {
    multiply_panel<vectors()>(p, finish, at * kLanes);
  });
}

template <class Finish = Unchanged>
void multiply(Product p, const Finish& finish = {}) {
  constexpr int kMostDepth = kLanes == 16 ? 128 : 256;
  for (int left = p.depth; left > kMostDepth;) {
    p.depth = left / ((left + kMostDepth - 1) / kMostDepth);
    multiply_panels(p, Unchanged{});
    p.a.data += p.depth * p.a_step;
    p.b.data = p.b.row(p.depth);
    p.start = p.c;
    p.depth = left -= p.depth;
  }
  multiply_panels(p, finish);
}

/// out[r, k] = bias[k] + h[r, :] . weights[k, :]. An output layer is too narrow for tiles.
inline void multiply_narrow(Matrix h, Matrix weights, const float* bias, int rows, int depth,
                            int outputs, float* out) {
  in_halves<8>(rows, [&](auto count, int row) HWY_ATTR {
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
