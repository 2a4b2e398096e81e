#pragma once

#include "learn/targets.h"

namespace architope {

/// A linear model of the `recipe`'s features, from rows to scaled targets. Labels that have no
/// indicator get a weight each. The ridge is `penalty` times the share of the targets' variance
/// that is left, so a straight law with no noise is fitted exactly.
ModulePtr fit_ridge(const Lesson& lesson, Recipe recipe, const TargetScale& scale, double penalty,
                    int steps);

}  // namespace architope
