#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace architope {

/// Spreads `total` units in proportion to rows^`exponent`, with at least 1 for each part. An
/// exponent of 1/2 is Corollary 3.6; 0 gives equal shares and 1 proportional ones.
std::vector<int> allocate_units(int total, std::span<const std::int64_t> rows_per_part,
                                double exponent = 0.5);

/// Theorem 3.7: part n, from 1, gets floor(2 N^eta n^delta mu(K_n) bound) units, and at least 1.
std::vector<int> grow_units(int n, std::span<const std::int64_t> rows_per_part, double eta,
                            double delta, double bound = 1);

}  // namespace architope
