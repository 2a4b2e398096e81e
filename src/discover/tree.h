#pragma once

#include "features/dataset.h"
#include "partition/boxes.h"

namespace architope {

/// Cuts `columns` at thresholds, into at most `leaves` boxes, so that the expert of each box costs
/// its rows least. `costs` is float64 [rows of the table, experts]; a box is named for the index of
/// its expert.
std::vector<Box> cheapest_boxes(const Dataset& data, const Rows& rows, const Tensor& costs,
                                const std::vector<int>& columns, int leaves);

}  // namespace architope
