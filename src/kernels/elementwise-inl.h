// Dropout, derivatives and Adam: the passes over a block that is still in cache.
#if defined(ARCHITOPE_ELEMENTWISE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ARCHITOPE_ELEMENTWISE_INL_H
#undef ARCHITOPE_ELEMENTWISE_INL_H
#else
#define ARCHITOPE_ELEMENTWISE_INL_H
#endif

#include "base/random.h"
#include "kernels/activation-inl.h"
#include "kernels/dense.h"

HWY_BEFORE_NAMESPACE();
namespace architope::kernels::HWY_NAMESPACE {

/// Multiplies by a mask that is a hash of each unit's place in the batch, so that it is the same
/// for every vector length and block size.
inline void drop(std::uint64_t seed, int layer, int first_row, int rows, int width, float rate,
                 Matrix values) {
  const hn::RebindToUnsigned<Floats> words;
  const auto key = static_cast<std::uint32_t>(derive_seed(seed, layer));
  const Vec threshold = hn::Set(d, 1 + rate), kept = hn::Set(d, 1 / (1 - rate));
  for (int r = 0; r < rows; ++r) {
    auto place = hn::Iota(words, key + static_cast<std::uint32_t>(first_row + r) * width);
    for (int j = 0; j < width; j += kLanes, place = hn::Add(place, hn::Set(words, kLanes))) {
      auto x = hn::Mul(hn::Xor(place, hn::ShiftRight<16>(place)), hn::Set(words, 0x85ebca6bU));
      x = hn::Mul(hn::Xor(x, hn::ShiftRight<13>(x)), hn::Set(words, 0xc2b2ae35U));
      const Vec draw = hn::Or(hn::BitCast(d, hn::ShiftRight<9>(x)), hn::Set(d, 1));  // [1, 2)
      const Vec factor = hn::IfThenElseZero(hn::Ge(draw, threshold), kept);
      hn::Store(hn::Mul(hn::Load(d, values.row(r) + j), factor), d, values.row(r) + j);
    }
  }
}

/// Writes the derivatives that follow from the activations `h`, before dropout hides these.
inline void keep_slopes(Activation activation, Matrix h, int rows, int width, Matrix slopes) {
  with_activation(activation, [&](auto kind) HWY_ATTR {
    for (int r = 0; r < rows && kind() != Activation::silu; ++r) {
      for (int j = 0; j < width; j += kLanes) {
        hn::Store(slope_at<kind()>(hn::Load(d, h.row(r) + j)), d, slopes.row(r) + j);
      }
    }
  });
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
  float gain = 1;  ///< ReLU's slope where it is active: dropout scales it, and needs no `slopes`.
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
        const Vec down =
            hn::Mul(up, kStoredSlope ? hn::Load(d, p.slopes.row(r) + j) : slope_at<A>(h, p.gain));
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
    // Estimates of the root and the reciprocal gained 1%: memory sets the pace.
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
