#pragma once

#include "discover/margin.h"
#include "features/dataset.h"
#include "partition/boxes.h"

namespace architope {

/// Cuts `columns` at thresholds into a few boxes, each named for the side that costs its rows
/// least. `stakes` are those of `rows`.
std::vector<Box> cheapest_boxes(const Dataset& data, const Rows& rows, const Stakes& stakes,
                                const std::vector<int>& columns);

}  // namespace architope
