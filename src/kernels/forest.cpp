#include "kernels/forest.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/forest.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace architope::kernels::HWY_NAMESPACE {

/// `values[leaf]`. Shuffles of two vectors at a time beat a gather up to a few hundred leaves.
HWY_INLINE Vec value_at(const float* values, int leaves, hn::Vec<hn::RebindToSigned<Floats>> leaf) {
  const hn::RebindToSigned<Floats> ints;
  if (kLanes < 16) return hn::GatherIndex(d, values, leaf);
  const auto within = hn::IndicesFromVec(d, hn::And(leaf, hn::Set(ints, 2 * kLanes - 1)));
  Vec found = hn::Zero(d);
  for (int first = 0; first < leaves; first += 2 * kLanes) {
    const Vec low = hn::LoadN(d, values + first, leaves - first);
    const int second = std::min(first + kLanes, leaves);
    const Vec high = hn::LoadN(d, values + second, leaves - second);
    const auto here = hn::RebindMask(d, hn::Ge(leaf, hn::Set(ints, first)));
    found = hn::IfThenElse(here, hn::TwoTablesLookupLanes(d, low, high, within), found);
  }
  return found;
}

/// Replays every split on V vectors of rows. That is more steps than a descent, but none of them
/// branches or gathers, and it is several times faster.
template <int V>
HWY_NOINLINE void replay(const Forest& given, Matrix by_feature, Matrix sums) {
  const Forest forest = given;
  const hn::RebindToSigned<Floats> ints;
  for (int t = 0, output = 0; t + 1 < forest.starts.size(); ++t) {
    const int first = forest.starts[t], splits = forest.starts[t + 1] - first;
    hn::Vec<decltype(ints)> leaf[V], fresh = hn::Zero(ints);
    ARCHITOPE_EACH(v, V) leaf[v] = fresh;
    for (int i = first; i < first + splits; ++i) {
      const float* x = by_feature.row(forest.features[i]);
      const auto parent = hn::Set(ints, forest.parents[i]);
      const Vec cut = hn::Set(d, forest.cuts[i]);
      fresh = hn::Add(fresh, hn::Set(ints, 1));
      ARCHITOPE_EACH(v, V) {
        const auto above = hn::RebindMask(ints, hn::Gt(hn::Load(d, x + v * kLanes), cut));
        leaf[v] = hn::IfThenElse(hn::MaskedEq(above, leaf[v], parent), fresh, leaf[v]);
      }
    }
    ARCHITOPE_EACH(v, V) {
      float* sum = sums.row(output) + v * kLanes;
      const Vec value = value_at(forest.values + first + t, splits + 1, leaf[v]);
      hn::Store(hn::Add(hn::Load(d, sum), value), d, sum);
    }
    if (++output == forest.outputs) output = 0;
  }
}

void sum_trees(const Forest& forest, const float* x, std::int64_t rows, int width, float* out) {
  constexpr int kVectors = 8, kBlock = kVectors * kLanes;
  const OwnedMatrix by_feature(width, kBlock), sums(forest.outputs, kBlock);
  for (std::int64_t first = 0; first < rows; first += kBlock) {
    const int count = std::min<std::int64_t>(kBlock, rows - first);
    for (int r = 0; r < count; ++r) {
      for (int j = 0; j < width; ++j) by_feature.row(j)[r] = *x++;
    }
    std::fill_n(sums.data, forest.outputs * sums.stride, 0.0F);
    in_halves<kVectors>(round_up(count, kLanes) / kLanes, [&](auto vectors, int at) HWY_ATTR {
      replay<vectors()>(forest, {by_feature.data + at * kLanes, by_feature.stride},
                        {sums.data + at * kLanes, sums.stride});
    });
    for (int r = 0; r < count; ++r) {
      for (int k = 0; k < forest.outputs; ++k) *out++ = sums.row(k)[r];
    }
  }
}

}  // namespace architope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace architope::kernels {

HWY_EXPORT(sum_trees);

void forest_rows(const Forest& forest, const float* x, std::int64_t rows, int width, float* out) {
  HWY_DYNAMIC_DISPATCH(sum_trees)(forest, x, rows, width, out);
}

}  // namespace architope::kernels
#endif
