// The whole backward pass of the paper's networks (few inputs, one hidden layer, one output) in one
// reading of the activations. The gradient of w[i, j] is the output weight of unit j times the sum
// over rows of (slope of the loss * input i) * (slope of unit j), and those sums fit in registers.
#if defined(ARCHITOPE_SHALLOW_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ARCHITOPE_SHALLOW_INL_H
#undef ARCHITOPE_SHALLOW_INL_H
#else
#define ARCHITOPE_SHALLOW_INL_H
#endif

#include "kernels/activation-inl.h"
#include "kernels/matmul-inl.h"

HWY_BEFORE_NAMESPACE();
namespace architope::kernels::HWY_NAMESPACE {

/// With the bias, two vectors of units take 26 of 32 registers. Fewer registers gain nothing.
inline constexpr int kMostShallowInputs = kLanes == 16 ? 12 : 0;

struct Shallow {
  Matrix h;
  Matrix scaled;  ///< By row: the loss's slope, then its product with each input. 0 past `rows`.
  Matrix factor;  ///< `scaled`, or its pairs of rows.
  const float* output_weights = nullptr;
  Matrix start, gradient;  ///< As in `Product`.
  float *bias_gradient = nullptr, *output_gradient = nullptr;
  int rows = 0, inputs = 0, width = 0;
  bool pairs = false;
};

template <Activation A, bool kPairs, int K, int V>
HWY_NOINLINE void shallow_panel(const Shallow& pass, int column) {
  const Shallow p = pass;
  Vecs<V> sum[K], output;
  ARCHITOPE_EACH(v, V) output.at[v] = hn::Load(d, p.output_gradient + column + v * kLanes);
  ARCHITOPE_EACH(k, K) ARCHITOPE_EACH(v, V) sum[k].at[v] = hn::Zero(d);
  const auto slope = [&](int r, int v) ARCHITOPE_INLINE_BODY {
    const Vec h = hn::Load(d, p.h.row(r) + column + v * kLanes);
    output.at[v] = hn::MulAdd(hn::Set(d, *p.scaled.row(r)), h, output.at[v]);
    return slope_at<A>(h);
  };
  const float* factors = p.factor.data;
  for (int r = 0; r < p.rows; r += kPairs ? 2 : 1, factors += p.factor.stride) {
    Vec right[V];
    ARCHITOPE_EACH(v, V) {
      right[v] = slope(r, v);
      if constexpr (kPairs) right[v] = cut_to_pairs(right[v], slope(r + 1, v));
    }
    ARCHITOPE_EACH(k, K) ARCHITOPE_EACH(v, V) {
      sum[k].at[v] = multiply_add<kPairs>(hn::Set(d, factors[k]), right[v], sum[k].at[v]);
    }
  }
  ARCHITOPE_EACH(v, V) {
    const int j = column + v * kLanes;
    const Vec weight = hn::Load(d, p.output_weights + j);
    hn::Store(output.at[v], d, p.output_gradient + j);
    hn::Store(hn::MulAdd(sum[0].at[v], weight, hn::Load(d, p.bias_gradient + j)), d,
              p.bias_gradient + j);
    ARCHITOPE_EACH(i, K - 1) {
      if (i >= p.inputs) break;
      const Vec start = p.start.data == nullptr ? hn::Zero(d) : hn::Load(d, p.start.row(i) + j);
      hn::Store(hn::MulAdd(sum[i + 1].at[v], weight, start), d, p.gradient.row(i) + j);
    }
  }
}

/// For every activation but SiLU. There is code for 6, 8, 10 and 12 inputs.
template <int kInputs = kMostShallowInputs>
void shallow_backward(Activation activation, const Shallow& p) {
  if constexpr (kInputs > 6) {
    if (p.inputs <= kInputs - 2) return shallow_backward<kInputs - 2>(activation, p);
  }
  with_activation(activation, [&](auto kind) HWY_ATTR {
    constexpr Activation A = decltype(kind)::value;
    if constexpr (kInputs > 0 && A != Activation::silu) {
      in_halves<2>(round_up(p.width, kLanes) / kLanes, [&](auto vectors, int at) HWY_ATTR {
        p.pairs ? shallow_panel<A, kHasPairs, kInputs + 1, vectors()>(p, at * kLanes)
                : shallow_panel<A, false, kInputs + 1, vectors()>(p, at * kLanes);
      });
    }
  });
}

}  // namespace architope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
