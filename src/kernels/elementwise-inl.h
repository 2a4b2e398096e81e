// Activations, dropout and Adam: the passes over a block that is still in cache.
#if defined(ARCHITOPE_ELEMENTWISE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ARCHITOPE_ELEMENTWISE_INL_H
#undef ARCHITOPE_ELEMENTWISE_INL_H
#else
#define ARCHITOPE_ELEMENTWISE_INL_H
#endif

#include "kernels/dense.h"
#include "kernels/random.h"
#include "kernels/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace architope::kernels::HWY_NAMESPACE {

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
HWY_INLINE Vec slope_at(Vec h) {
  if constexpr (A == Activation::sigmoid) return hn::NegMulAdd(h, h, h);
  if constexpr (A == Activation::tanh) return hn::NegMulAdd(h, h, hn::Set(d, 1));
  if constexpr (A == Activation::relu) {
    return hn::IfThenElseZero(hn::Gt(h, hn::Zero(d)), hn::Set(d, 1));
  }
  return h;
}

template <Activation A, int N>
HWY_INLINE Vecs<N> activation_of(Vecs<N> z, Vecs<N>& slope) {
  const Vec one = hn::Set(d, 1);
  if constexpr (A == Activation::relu) {
    ARCHITOPE_EACH(i, N) z.at[i] = hn::Max(hn::Zero(d), z.at[i]);
  } else if constexpr (A == Activation::exp) {
    z = exp_plus(z, 1, 0);
  } else if constexpr (A == Activation::tanh) {
    z = exp_plus(z, 2, 1);
    ARCHITOPE_EACH(i, N) z.at[i] = hn::Sub(one, hn::Div(hn::Set(d, 2), z.at[i]));
  } else {
    const Vecs<N> denominator = exp_plus(z, -1, 1);
    ARCHITOPE_EACH(i, N) {
      const Vec s = hn::Div(one, denominator.at[i]);
      z.at[i] = A == Activation::silu ? hn::Mul(z.at[i], s) : s;
      slope.at[i] = hn::MulAdd(z.at[i], hn::Sub(one, s), s);
    }
  }
  if constexpr (A != Activation::silu) ARCHITOPE_EACH(i, N) slope.at[i] = slope_at<A>(z.at[i]);
  return z;
}

/// Applies the activation in place, and writes its derivative to `slopes` unless that is null.
inline void activate(Activation activation, Matrix h, Matrix slopes, int rows, int width) {
  with_activation(activation, [&](auto kind) HWY_ATTR {
    const auto pass = [=](auto keep_slope) HWY_ATTR {
      // Runs of rows, not of columns: a narrow layer then has no ragged end in every row.
      const auto run = [=](auto count, int row) HWY_ATTR {
        constexpr int N = count();
        for (int j = 0; j < width; j += kLanes) {
          Vecs<N> z, slope;
          ARCHITOPE_EACH(i, N) z.at[i] = hn::Load(d, h.row(row + i) + j);
          z = activation_of<decltype(kind)::value>(z, slope);
          ARCHITOPE_EACH(i, N) hn::Store(z.at[i], d, h.row(row + i) + j);
          if constexpr (decltype(keep_slope)::value) {
            ARCHITOPE_EACH(i, N) hn::Store(slope.at[i], d, slopes.row(row + i) + j);
          }
        }
      };
      int row = 0;
      for (; row + 4 <= rows; row += 4) run(Count<4>{}, row);
      for (; row < rows; ++row) run(Count<1>{}, row);
    };
    slopes.data == nullptr ? pass(std::false_type{}) : pass(std::true_type{});
  });
}

/// Multiplies by a mask that is a hash of each unit's place in the batch, so that it is the same
/// for every vector length and block size.
inline void drop(std::uint64_t seed, int layer, int first_row, int rows, int width, float rate,
                 Matrix values) {
  const hn::RebindToUnsigned<Floats> words;
  const auto key = static_cast<std::uint32_t>(derive_seed(seed, layer));
  const Vec threshold = hn::Set(d, 1 + rate), kept = hn::Set(d, 1 / (1 - rate));
  for (int r = 0; r < rows; ++r) {
    for (int j = 0; j < width; j += kLanes) {
      auto x = hn::Iota(words, key + static_cast<std::uint32_t>(first_row + r) * width + j);
      x = hn::Mul(hn::Xor(x, hn::ShiftRight<16>(x)), hn::Set(words, 0x85ebca6bU));
      x = hn::Mul(hn::Xor(x, hn::ShiftRight<13>(x)), hn::Set(words, 0xc2b2ae35U));
      const Vec draw = hn::Or(hn::BitCast(d, hn::ShiftRight<9>(x)), hn::Set(d, 1));  // [1, 2)
      const Vec factor = hn::IfThenElseZero(hn::Ge(draw, threshold), kept);
      hn::Store(hn::Mul(hn::Load(d, values.row(r) + j), factor), d, values.row(r) + j);
    }
  }
}

/// One hidden layer's share of the backward pass, apart from its products.
struct Backward {
  Matrix h;         ///< Activations in, the loss's derivative by the layer's sums out.
  Matrix slopes;    ///< Null where the derivative follows from `h`.
  Matrix upstream;  ///< The loss's derivative by `h`; null under a single output, which gives:
  const float* output_slopes = nullptr;
  const float* output_weights = nullptr;
  float* output_gradient = nullptr;
  float* bias_gradient = nullptr;
  int rows = 0, width = 0;
};

template <Activation A, bool kStoredSlope, bool kUnderOutput>
HWY_NOINLINE void backward_pass(const Backward& pass) {
  const Backward p = pass;
  const auto run = [&](auto count, int column) HWY_ATTR {
    constexpr int N = count();
    Vec bias[N], weight[N], gradient[N];
    ARCHITOPE_EACH(i, N) {
      const int j = column + i * kLanes;
      bias[i] = hn::Load(d, p.bias_gradient + j);
      weight[i] = kUnderOutput ? hn::Load(d, p.output_weights + j) : hn::Zero(d);
      gradient[i] = kUnderOutput ? hn::Load(d, p.output_gradient + j) : hn::Zero(d);
    }
    for (int r = 0; r < p.rows; ++r) {
      const Vec g = hn::Set(d, kUnderOutput ? p.output_slopes[r] : 0);
      ARCHITOPE_EACH(i, N) {
        const int j = column + i * kLanes;
        const Vec h = hn::Load(d, p.h.row(r) + j);
        const Vec up = kUnderOutput ? hn::Mul(g, weight[i]) : hn::Load(d, p.upstream.row(r) + j);
        const Vec down = hn::Mul(up, kStoredSlope ? hn::Load(d, p.slopes.row(r) + j) : slope_at<A>(h));
        gradient[i] = hn::MulAdd(g, h, gradient[i]);
        bias[i] = hn::Add(bias[i], down);
        hn::Store(down, d, p.h.row(r) + j);
      }
    }
    ARCHITOPE_EACH(i, N) {
      hn::Store(bias[i], d, p.bias_gradient + column + i * kLanes);
      if (kUnderOutput) hn::Store(gradient[i], d, p.output_gradient + column + i * kLanes);
    }
  };
  in_runs<4>(round_up(p.width, kLanes) / kLanes,
             [&](auto count, int at) HWY_ATTR { run(count, at * kLanes); });
}

inline void backward(Activation activation, const Backward& pass) {
  const auto run = [&](auto kind, auto stored) HWY_ATTR {
    pass.upstream.data == nullptr ? backward_pass<kind(), stored(), true>(pass)
                                  : backward_pass<kind(), stored(), false>(pass);
  };
  if (pass.slopes.data != nullptr) {
    return run(std::integral_constant<Activation, Activation::silu>{}, std::true_type{});
  }
  with_activation(activation, [&](auto kind) HWY_ATTR { run(kind, std::false_type{}); });
}

inline void adam_update(const AdamStep adam, int width, const float* gradient, float* first,
                        float* second, float* weights) {
  for (int j = 0; j < width; j += kLanes) {
    const Vec g = hn::Load(d, gradient + j);
    Vec m = hn::Load(d, first + j), v = hn::Load(d, second + j);
    m = hn::MulAdd(hn::Set(d, adam.beta1), hn::Sub(m, g), g);
    v = hn::MulAdd(hn::Set(d, 1 - adam.beta2), hn::MulSub(g, g, v), v);
    const Vec direction = hn::Div(m, hn::Add(hn::Sqrt(v), hn::Set(d, adam.epsilon)));
    const Vec w = hn::Mul(hn::Load(d, weights + j), hn::Set(d, adam.shrink));
    hn::Store(m, d, first + j);
    hn::Store(v, d, second + j);
    hn::Store(hn::NegMulAdd(hn::Set(d, adam.size), direction, w), d, weights + j);
  }
}

}  // namespace architope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
