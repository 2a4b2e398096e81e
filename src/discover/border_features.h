#pragma once

#include "features/dataset.h"
#include "features/transforms.h"

// What borders are drawn in. All are fitted on `rows` alone.
namespace architope {

/// The numbers among `columns`, standardised. With `logs`, the logarithms of those that are always
/// positive.
std::vector<Scaling> border_scalings(const Dataset& data, const std::vector<int>& columns,
                                     const Rows& rows, bool logs);

/// Both kinds of those, with indicators of labels and of missing cells.
ModulePtr curve_features(const Dataset& data, const std::vector<int>& columns, const Rows& rows);

}  // namespace architope
