#pragma once

#include <cstdint>
#include <span>

namespace architope::kernels {

/// Trees in the order in which they were grown. A tree starts as leaf 0. Its split i sends those
/// rows of leaf `parents[i]` whose feature is above the cut to the new leaf i + 1.
struct Forest {
  std::span<const std::int32_t> starts;  ///< Of each tree's splits, and last their number.
  const std::int32_t *features = nullptr, *parents = nullptr;
  const float* cuts = nullptr;
  const float* values = nullptr;  ///< Those of tree t's leaves begin at `starts[t] + t`.
  int outputs = 1;                ///< Tree t adds to output t modulo this.
};

/// x [rows, width] -> out [rows, outputs]
void forest_rows(const Forest& forest, const float* x, std::int64_t rows, int width, float* out);

}  // namespace architope::kernels
