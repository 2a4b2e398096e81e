#pragma once

#include "architope/learner.h"
#include "features/recipe.h"

namespace architope {

/// Between a lesson's targets and what a learner fits.
struct TargetScale {
  ModulePtr unscaler;  ///< From the learner's float32 outputs to the task's scores.
  ModulePtr scaler;    ///< For `scale_targets`.
  TaskPtr loss;        ///< Of those outputs and the scaled targets.
  int targets = 1, width = 1;

  /// float32 [rows, targets]
  [[nodiscard]] Tensor scaled(const Dataset& data, const Rows& rows) const;
};

/// With an `unscaler`, it is kept and not fitted anew.
TargetScale fit_target_scale(const Lesson& lesson, const Recipe& recipe, ModulePtr unscaler = {});

/// Those of `rows`; empty if the table has none.
std::vector<float> weights_at(const Dataset& data, const Rows& rows);

}  // namespace architope
