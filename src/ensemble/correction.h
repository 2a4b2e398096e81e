#pragma once

#include "ensemble/influence.h"
#include "ensemble/portfolio.h"
#include "ensemble/validation.h"

namespace architope {

/// What the errors of a model at nearby training rows say of its error at a new row.
struct Correction {
  ModulePtr model;  ///< Null if no correction gained beyond noise.
  std::vector<Tensor> held;
  std::vector<int> columns;  ///< All that it stores positions in.
};

/// Unless it `keeps_rows`, it stores only the means of small clusters of them. Tables with several
/// targets, or with too few or too many rows, get no correction.
Correction fit_correction(const Validated& base, const Validation& validation,
                          const std::vector<Influence>& influences, bool keeps_rows,
                          const EffortPlan& effort);

Validated corrected(Validated validated, const Correction& correction);

}  // namespace architope
