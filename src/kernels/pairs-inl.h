// Factors rounded to bf16, two to a word, for CPUs that multiply such pairs at twice the rate of
// floats. A matrix of pairs is a `Matrix` of half the depth, so the products need no second form.
#if defined(ARCHITOPE_PAIRS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ARCHITOPE_PAIRS_INL_H
#undef ARCHITOPE_PAIRS_INL_H
#else
#define ARCHITOPE_PAIRS_INL_H
#endif

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace architope::kernels::HWY_NAMESPACE {

// Highway picks this target on AMD alone. Intel's bf16 dot product is no faster than its floats.
inline constexpr bool kHasPairs = HWY_TARGET == HWY_AVX3_ZEN4 && HWY_NATIVE_DOT_BF16;

inline constexpr hn::Repartition<hwy::bfloat16_t, Floats> halves;

template <bool kPairs>
HWY_INLINE Vec multiply_add(Vec a, Vec b, Vec sum) {
  if constexpr (kPairs) {
    Vec unused = hn::Zero(d);
    return hn::ReorderWidenMulAccumulate(d, hn::BitCast(halves, a), hn::BitCast(halves, b), sum,
                                         unused);
  }
  return hn::MulAdd(a, b, sum);
}

/// Two rows as pairs, in two cheap instructions. Cutting for rounding makes values 0.3% too small
/// on average, which suits a gradient alone: Adam takes no notice of its scale.
HWY_INLINE Vec cut_to_pairs(Vec even, Vec odd) {
  const hn::RebindToUnsigned<Floats> words;
  return hn::BitCast(d, hn::OrAnd(hn::ShiftRight<16>(hn::BitCast(words, even)),
                                  hn::BitCast(words, odd), hn::Set(words, 0xffff0000U)));
}

/// A matrix as the factor of a product: one whose depth runs along its rows, and one whose depth
/// runs down its columns. In fp32 both are the matrix itself.
struct Factor {
  Matrix along, down;
};

/// Room for the bf16 forms of a matrix, or none.
class Pairs {
 public:
  Pairs() = default;
  Pairs(int rows, int columns)
      : along_(round_up(rows, 4), round_up(columns, 2 * kLanes) / 2),
        down_(round_up(rows, 8) / 2, round_up(columns, 2 * kLanes)) {}

  /// Columns beyond `columns` must be finite up to the next whole vector.
  [[nodiscard]] Factor of(Matrix m, int rows, int columns) const {
    if (!kHasPairs || along_.data == nullptr) return {m, m};
    round(m, rows, columns, {along_, down_});
    return {along_, down_};
  }

 private:
  static void round(Matrix m, int rows, int columns, Factor to) {
    const hn::RebindToUnsigned<decltype(halves)> bits;
    const auto rounded = [=](int r, int j) ARCHITOPE_INLINE_BODY {
      if (r == rows) return hn::Zero(bits);
      const float* at = m.row(r) + j;
      const Vec second = j + kLanes < columns ? hn::Load(d, at + kLanes) : hn::Zero(d);
      return hn::BitCast(bits, hn::OrderedDemote2To(halves, hn::Load(d, at), second));
    };
    for (int r = 0; r < rows; r += 2) {
      for (int j = 0; j < columns; j += 2 * kLanes) {
        const auto even = rounded(r, j), odd = rounded(r + 1, j);
        float* down = to.down.row(r / 2) + j;
        hn::Store(hn::BitCast(d, even), d, to.along.row(r) + j / 2);
        hn::Store(hn::BitCast(d, odd), d, to.along.row(r + 1) + j / 2);
        hn::Store(hn::BitCast(d, hn::InterleaveWholeLower(bits, even, odd)), d, down);
        hn::Store(hn::BitCast(d, hn::InterleaveWholeUpper(bits, even, odd)), d, down + kLanes);
      }
    }
  }

  OwnedMatrix along_, down_;
};

}  // namespace architope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
