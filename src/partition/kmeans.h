#pragma once

#include "architope/nn.h"
#include "features/dataset.h"

namespace architope {

/// Up to `clusters` parts, by the nearest centre in the standardised `columns`.
PartitionPtr kmeans_partition(const Dataset& data, const Rows& rows,
                              const std::vector<int>& columns, int clusters, std::uint64_t seed);

}  // namespace architope
