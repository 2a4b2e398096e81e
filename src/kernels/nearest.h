#pragma once

#include <cstdint>
#include <vector>

namespace architope::kernels {

/// The `count` points nearest to the box from `low` to `high`, nearest first; ties go by index.
/// `points` is [dims, size], and a box may be a single point.
std::vector<std::int32_t> nearest(const float* points, int dims, std::int32_t size,
                                  const float* low, const float* high, int count);

}  // namespace architope::kernels
