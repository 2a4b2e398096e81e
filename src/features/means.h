#pragma once

#include "features/recipe.h"

namespace architope {

/// For each of `columns`, the mean of `targets` ([rows, targets], scaled) under each label, shrunk
/// towards the overall mean as far as the label's count warrants, and then the share of the mean
/// that is left.
Features fit_label_means(const std::vector<int>& columns, const Dataset& data, const Rows& rows,
                         const Tensor& targets);

}  // namespace architope
