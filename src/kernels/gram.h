#pragma once

#include <cstdint>

namespace architope::kernels {

/// x [rows, width] -> out [width, width]: the transpose of x, times x. On AMD's processors this is
/// several times faster than LibTorch's float64 product.
void gram(const double* x, std::int64_t rows, int width, double* out);

}  // namespace architope::kernels
