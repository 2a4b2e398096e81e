// Activations, applied to a product's sums while they are still in registers.
#if defined(ARCHITOPE_ACTIVATION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ARCHITOPE_ACTIVATION_INL_H
#undef ARCHITOPE_ACTIVATION_INL_H
#else
#define ARCHITOPE_ACTIVATION_INL_H
#endif

#include <numbers>

#include "architope/training.h"
#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace architope::kernels::HWY_NAMESPACE {

/// exp(factor * x) + addend, to a relative 2e-7 (1 + |x|). Beyond e^88 it is just very large.
template <int N>
HWY_INLINE Vecs<N> exp_plus(Vecs<N> x, float factor, float addend) {
  // One instruction scales by a power of 2 there, and overflows as it should.
  constexpr bool kScales = HWY_TARGET <= HWY_AVX3;
  const hn::RebindToSigned<Floats> ints;
  const Vec limit = hn::Set(d, 88 / (factor < 0 ? -factor : factor));
  const Vec to_base2 = hn::Set(d, factor * std::numbers::log2e_v<float>);
  // Adding this rounds to an integer and leaves it, with the exponent's bias, in the low bits.
  const Vec shifter = hn::Set(d, 0x1.8p23F + 127);
  // 2^f on [-1/2, 1/2], highest power first.
  constexpr float kMinimax[] = {1.3264727e-3F, 9.6715127e-3F, 5.5507337e-2F,
                                0.24022242F,   0.69314698F,   1};
  Vecs<N> whole, power;
  if constexpr (kScales) {
    ARCHITOPE_EACH(i, N) x.at[i] = hn::Mul(x.at[i], to_base2);
    ARCHITOPE_EACH(i, N) whole.at[i] = hn::Round(x.at[i]);
    ARCHITOPE_EACH(i, N) x.at[i] = hn::Sub(x.at[i], whole.at[i]);
  } else {
    ARCHITOPE_EACH(i, N) x.at[i] = hn::Clamp(x.at[i], hn::Neg(limit), limit);
    ARCHITOPE_EACH(i, N) whole.at[i] = hn::MulAdd(x.at[i], to_base2, shifter);
    ARCHITOPE_EACH(i, N) x.at[i] = hn::MulAdd(x.at[i], to_base2, hn::Sub(shifter, whole.at[i]));
  }
  ARCHITOPE_EACH(i, N) power.at[i] = hn::Set(d, kMinimax[0]);
  ARCHITOPE_EACH(k, 5) {
    ARCHITOPE_EACH(i, N)
    power.at[i] = hn::MulAdd(power.at[i], x.at[i], hn::Set(d, kMinimax[k + 1]));
  }
  ARCHITOPE_EACH(i, N) {
    if constexpr (kScales) {
      x.at[i] = hn::Add(hn::MulByFloorPow2(power.at[i], whole.at[i]), hn::Set(d, addend));
    } else {
      const Vec scale = hn::BitCast(d, hn::ShiftLeft<23>(hn::BitCast(ints, whole.at[i])));
      x.at[i] = hn::MulAdd(power.at[i], scale, hn::Set(d, addend));
    }
  }
  return x;
}

template <class Body>
HWY_INLINE void with_activation(Activation activation, const Body& body) {
  using enum Activation;
  switch (activation) {
    case sigmoid:
      return body(std::integral_constant<Activation, sigmoid>{});
    case tanh:
      return body(std::integral_constant<Activation, tanh>{});
    case relu:
      return body(std::integral_constant<Activation, relu>{});
    case silu:
      return body(std::integral_constant<Activation, silu>{});
    case exp:
      return body(std::integral_constant<Activation, exp>{});
  }
}

/// The derivative, from the activation's own value. SiLU has none in that form.
template <Activation A>
HWY_INLINE Vec slope_at(Vec h, float relu_gain = 1) {
  if constexpr (A == Activation::sigmoid) return hn::NegMulAdd(h, h, h);
  if constexpr (A == Activation::tanh) return hn::NegMulAdd(h, h, hn::Set(d, 1));
  if constexpr (A == Activation::relu) {
    return hn::IfThenElseZero(hn::Gt(h, hn::Zero(d)), hn::Set(d, relu_gain));
  }
  return h;
}

template <Activation A, int N>
HWY_INLINE Vecs<N> activation_of(Vecs<N> z, Vecs<N>& slope) {
  const Vec one = hn::Set(d, 1);
  if constexpr (A == Activation::relu) {
    ARCHITOPE_EACH(i, N) z.at[i] = hn::Max(hn::Zero(d), z.at[i]);
  } else if constexpr (A == Activation::exp) {
    ARCHITOPE_EACH(i, N) z.at[i] = hn::Clamp(z.at[i], hn::Set(d, -80), hn::Set(d, 80));
    z = exp_plus(z, 1, 0);
  } else if constexpr (A == Activation::tanh) {
    z = exp_plus(z, 2, 1);
    ARCHITOPE_EACH(i, N) z.at[i] = hn::Sub(one, hn::Div(hn::Set(d, 2), z.at[i]));
  } else {
    // Division has a unit of its own, and beats a reciprocal estimate with a Newton step.
    const Vecs<N> denominator = exp_plus(z, -1, 1);
    ARCHITOPE_EACH(i, N) {
      const Vec s = hn::Div(one, denominator.at[i]);
      z.at[i] = A == Activation::silu ? hn::Mul(z.at[i], s) : s;
      slope.at[i] = hn::MulAdd(z.at[i], hn::Sub(one, s), s);
    }
  }
  return z;
}

/// What a hidden layer leaves beside its activations. Each may be null.
struct Extras {
  Matrix slopes;  ///< For SiLU's derivatives.
  /// A single output's weights, and [rows, kLanes] sums to which their products are added.
  const float* output_weights = nullptr;
  float* output_lanes = nullptr;
};

template <Activation A>
struct Activate : Extras {
  template <int R, int V>
  HWY_INLINE void apply(Vecs<R * V>& sums, int row, int column) const {
    // Four chains at a time: more would spill.
    constexpr int kGroup = R * V % 4 == 0 ? 4 : V;
    ARCHITOPE_EACH(group, R * V / kGroup) {
      Vecs<kGroup> z, slope;
      const int first = group * kGroup;
      ARCHITOPE_EACH(i, kGroup) z.at[i] = sums.at[first + i];
      z = activation_of<A>(z, slope);
      ARCHITOPE_EACH(i, kGroup) sums.at[first + i] = z.at[i];
      if (A == Activation::silu && slopes.data != nullptr) {
        ARCHITOPE_EACH(i, kGroup)
        hn::Store(slope.at[i], d, in_tile<V>(slopes, row, column, first + i));
      }
    }
    if (output_lanes == nullptr) return;
    ARCHITOPE_EACH(r, R) {
      float* lanes = output_lanes + (row + r) * kLanes;
      Vec sum = hn::Load(d, lanes);
      ARCHITOPE_EACH(v, V) {
        sum =
            hn::MulAdd(sums.at[r * V + v], hn::Load(d, output_weights + column + v * kLanes), sum);
      }
      hn::Store(sum, d, lanes);
    }
  }
};

}  // namespace architope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
