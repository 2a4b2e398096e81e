#pragma once

#include <cstdint>
#include <span>

// The wide features, a row at a time. The modules that call these define them in tensor operations.
namespace architope::kernels {

/// x [rows, width] -> out [rows, width + ramps]: each row, then its ramps, held within +-`bound`.
void ramp_rows(const float* x, std::int64_t rows, int width, std::span<const std::int32_t> columns,
               const float* middles, const float* slopes, float bound, float* out);

/// x [rows, width] -> out [rows, width]: for each column, `heights` times the sum of its `ramps`,
/// each of which rises from 0 to 1. `starts` and `slopes` are [width, ramps].
void rank_rows(const float* x, std::int64_t rows, int width, int ramps, const float* starts,
               const float* slopes, const float* heights, float* out);

/// x [rows, width] -> out [rows, waves]: `height` sin(x `frequencies` + `phases`). Angles are
/// summed and reduced to one turn in float64.
void wave_rows(const double* x, std::int64_t rows, int width, const double* frequencies,
               std::span<const double> phases, float height, float* out);

}  // namespace architope::kernels
