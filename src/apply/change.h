#pragma once

#include "problem/problem.h"

namespace architope {

/// Adds "at_training" to an evaluation's `figures` and to each of their parts: the model's main
/// figure as it was estimated then, and whether the new one is worse beyond noise. The `prediction`
/// is for `rows`. A model with no estimate adds nothing.
void compare_with_training(const Model& model, const Problem& problem, const Rows& rows,
                           const Prediction& prediction, Json& figures);

}  // namespace architope
