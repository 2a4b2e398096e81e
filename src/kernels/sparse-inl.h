// The same product where the left factor is mostly zeros, as ReLU's outputs and derivatives are.
// Terms are added in the same order, so which of the two runs never changes a result.
#if defined(ARCHITOPE_SPARSE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ARCHITOPE_SPARSE_INL_H
#undef ARCHITOPE_SPARSE_INL_H
#else
#define ARCHITOPE_SPARSE_INL_H
#endif

#include <span>

#include "kernels/matmul-inl.h"

HWY_BEFORE_NAMESPACE();
namespace architope::kernels::HWY_NAMESPACE {

inline constexpr int kListDepth = 128, kListRows = 64;

/// Which of up to a vector of words are not zero, be they floats or pairs.
HWY_INLINE auto nonzero_words(const float* words, int count) {
  const hn::RebindToSigned<Floats> ints;
  const Vec loaded = count >= kLanes ? hn::LoadU(d, words) : hn::LoadN(d, words, count);
  return hn::Ne(hn::And(hn::BitCast(ints, loaded), hn::Set(ints, 0x7fff7fff)), hn::Zero(ints));
}

/// Whether skipping the zeros of `a` pays in a product of this many columns, judged on a few rows.
inline bool pays_to_skip(Matrix a, int rows, int width, int columns) {
  if (columns < 6 * kLanes || width < 32) return false;
  const hn::RebindToSigned<Floats> ints;
  int seen = 0, nonzero = 0;
  for (int r = 0; r < rows; r += 1 + rows / 4) {
    for (int j = 0; j + kLanes <= width; j += kLanes, seen += kLanes) {
      nonzero += hn::CountTrue(ints, nonzero_words(a.row(r) + j, kLanes));
    }
  }
  return nonzero < seen * (columns < 16 * kLanes ? 0.35 : 0.5);
}

struct Nonzeros {
  std::int32_t at[kListRows][kListDepth + kLanes];
  int count[kListRows];
};

template <bool kPairs, int V>
HWY_NOINLINE void multiply_listed(const Product& product, const Nonzeros& lists, int column) {
  const Product p = product;
  for (int r = 0; r < p.rows; ++r) {
    Vec sum[V];
    ARCHITOPE_EACH(v, V) {
      sum[v] = p.start.data == nullptr ? hn::Zero(d)
                                       : hn::LoadU(d, p.start.row(r) + column + v * kLanes);
    }
    const float *a = p.a.row(r), *panel = p.b.data + column;
    for (const std::int32_t k : std::span(lists.at[r], lists.count[r])) {
      const Vec factor = hn::Set(d, a[k]);
      const float* b = panel + k * p.b.stride;
      ARCHITOPE_EACH(v, V)
      sum[v] = multiply_add<kPairs>(factor, hn::LoadU(d, b + v * kLanes), sum[v]);
    }
    ARCHITOPE_EACH(v, V) hn::StoreU(sum[v], d, p.c.row(r) + column + v * kLanes);
  }
}

inline void multiply_skipping(const Product& whole) {
  const hn::RebindToSigned<Floats> ints;
  const int vectors = round_up(whole.columns, kLanes) / kLanes;
  Nonzeros lists;
  for (int k = 0; k < whole.depth; k += kListDepth) {
    for (int row = 0; row < whole.rows; row += kListRows) {
      const auto from_row = [&](Matrix m) {
        return m.data == nullptr ? m : Matrix{m.row(row), m.stride};
      };
      const Product p{
          {whole.a.row(row) + k, whole.a.stride},   {whole.b.row(k), whole.b.stride},
          from_row(k == 0 ? whole.start : whole.c), from_row(whole.c),
          std::min(kListRows, whole.rows - row),    std::min(kListDepth, whole.depth - k)};
      for (int r = 0; r < p.rows; ++r) {
        int count = 0;
        auto index = hn::Iota(ints, 0);
        for (int j = 0; j < p.depth; j += kLanes, index = hn::Add(index, hn::Set(ints, kLanes))) {
          const auto nonzero = nonzero_words(p.a.row(r) + j, p.depth - j);
          count += hn::CompressStore(index, nonzero, ints, lists.at[r] + count);
        }
        lists.count[r] = count;
      }
      // Eight chains fill the multiply-add units, so a short last panel joins the one before it.
      const auto panel = [&](auto count, int first) HWY_ATTR {
        whole.pairs ? multiply_listed<kHasPairs, count()>(p, lists, first * kLanes)
                    : multiply_listed<false, count()>(p, lists, first * kLanes);
      };
      int at = 0;
      for (; vectors - at > 12; at += 8) panel(Count<8>{}, at);
      in_runs<12>(vectors, panel, at);
    }
  }
}

template <class Finish = Unchanged>
void multiply_cheapest(const Product& p, const Finish& finish = {}) {
  if (!pays_to_skip(p.a, p.rows, p.depth, p.columns)) return multiply(p, finish);
  multiply_skipping(p);
  if constexpr (!std::is_same_v<Finish, Unchanged>) {
    multiply({p.a, p.b, p.c, p.c, p.rows, 0, p.columns}, finish);
  }
}

}  // namespace architope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
