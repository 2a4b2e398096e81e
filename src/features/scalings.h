#pragma once

#include "features/recipe.h"
#include "features/transforms.h"

namespace architope {

Scaling minmax_scaling(int column, const Distribution& values);
Scaling standard_scaling(int column, const Distribution& values);
/// Standard, from `coarsened` figures.
Scaling coarse_scaling(int column, const Distribution& values);
/// The same, held within `kStraightReach` ranges past either end.
Scaling linear_scaling(int column, const Distribution& values);

/// Whether a column is a quantity that is always positive.
bool has_logarithm(const Input& input, const Distribution& values);
/// As `coarse_scaling`, of the logarithms.
Scaling log_scaling(int column, const Distribution& values);

/// By median and quartiles, after a logarithm if the column is positive and skewed. Values far
/// past `input`'s range are held at a bound; dates and places are held at the range itself.
Scaling robust_scaling(int column, const Input& input, const Distribution& values);

/// The module for features that a configuration states.
ModulePtr fit_stated_features(const std::vector<FeatureBlock>& blocks, const Dataset& data,
                              const Rows& rows);

}  // namespace architope
