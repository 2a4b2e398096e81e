// The forward pass of a block of rows, as training and prediction share it, and prediction itself.
#if defined(ARCHITOPE_FORWARD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ARCHITOPE_FORWARD_INL_H
#undef ARCHITOPE_FORWARD_INL_H
#else
#define ARCHITOPE_FORWARD_INL_H
#endif

#include <bit>
#include <memory_resource>
#include <numeric>

#include "kernels/activation-inl.h"
#include "kernels/dense.h"
#include "kernels/sparse-inl.h"

HWY_BEFORE_NAMESPACE();
namespace architope::kernels::HWY_NAMESPACE {

/// Rows that go through all layers together, so that their activations stay in cache.
inline int block_rows(const DenseShape& shape) {
  const int floats = std::reduce(shape.widths.begin(), shape.widths.end());
  constexpr unsigned kRoom = (kLanes == 16 ? 256 : 96) * 1024;  // AVX-512 comes with 1 MB or more.
  return std::clamp<int>(std::bit_floor(kRoom / floats), 32, 256);
}

inline void hidden_layer(Activation activation, const Product& product, const Extras& extras) {
  if (extras.output_lanes != nullptr) std::fill_n(extras.output_lanes, product.rows * kLanes, 0.0F);
  with_activation(activation, [&](auto kind) HWY_ATTR {
    multiply_cheapest(product, Activate<kind()>{extras});
  });
}

/// Completes the single output whose `Extras::output_lanes` the last hidden layer has summed.
inline void add_lanes(const float* lanes, float bias, int rows, float* out) {
  for (int r = 0; r < rows; ++r, lanes += kLanes)
    out[r] = bias + hn::ReduceSum(d, hn::Load(d, lanes));
}

/// Matrices for the length of one call, not zeroed. Those of a few rows never reach the heap.
class Scratch {
 public:
  Matrix matrix(int rows, int columns) {
    const std::ptrdiff_t stride = stride_for(columns);
    return {static_cast<float*>(memory_.allocate(rows * stride * sizeof(float), 64)), stride};
  }

  Matrix copy(const float* values, int rows, int columns) {
    const Matrix to = matrix(rows, columns);
    for (int r = 0; r < rows; ++r, values += columns) copy_row(values, columns, to.row(r));
    return to;
  }

  std::pmr::memory_resource* memory() { return &memory_; }

 private:
  std::byte stack_[16 * 1024];
  std::pmr::monotonic_buffer_resource memory_{stack_, sizeof stack_};
};

inline void forward(const DenseShape& shape, DenseArrays parameters, const float* x,
                    std::int64_t rows, float* out) {
  [[maybe_unused]] const FlushDenormals flush;
  const auto& widths = shape.widths;
  const int last = static_cast<int>(widths.size()) - 2, outputs = widths.back();
  const int block = std::clamp<std::int64_t>(rows, 1, block_rows(shape));
  Scratch scratch;
  // Many rows repay a copy whose stride suits the cache; a few read whole vectors in place.
  const auto padded = [&](float* values, int count, int columns) HWY_ATTR {
    return rows < 64 && columns % kLanes == 0 ? Matrix{values, columns}
                                              : scratch.copy(values, count, columns);
  };
  std::pmr::vector<Product> products(last, scratch.memory());
  Matrix h = scratch.matrix(block, widths[0]);
  const Matrix input = h;
  for (int l = 0; l < last; ++l) {
    const int width = widths[l + 1];
    products[l] = {h,
                   padded(parameters[2 * l], widths[l], width),
                   {padded(parameters[2 * l + 1], 1, width).data, 0},
                   scratch.matrix(block, width),
                   0,
                   widths[l],
                   width};
    h = products[l].c;
  }
  const float *by_unit = parameters[2 * last], *output_bias = parameters[2 * last + 1];
  const Matrix by_output = scratch.copy(by_unit, outputs, widths[last]);
  for (int i = 0; i < widths[last] && outputs > 1; ++i) {
    for (int k = 0; k < outputs; ++k) by_output.row(k)[i] = by_unit[i * outputs + k];
  }
  float* lanes = last > 0 && outputs == 1 ? scratch.matrix(block, kLanes).data : nullptr;
  for (std::int64_t first = 0; first < rows; first += block, out += block * outputs) {
    const int count = std::min<std::int64_t>(block, rows - first);
    for (int r = 0; r < count; ++r, x += widths[0]) copy_row(x, widths[0], input.row(r));
    for (int l = 0; l < last; ++l) {
      products[l].rows = count;
      hidden_layer(shape.activation, products[l],
                   {{}, by_output.data, l + 1 == last ? lanes : nullptr});
    }
    lanes != nullptr
        ? add_lanes(lanes, *output_bias, count, out)
        : multiply_narrow(h, by_output, output_bias, count, widths[last], outputs, out);
  }
}

}  // namespace architope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
