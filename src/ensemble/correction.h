#pragma once

#include "ensemble/influence.h"
#include "ensemble/portfolio.h"
#include "ensemble/validation.h"

namespace architope {

/// What the errors of a model at nearby training rows say of its error at a new row.
struct Correction {
  ModulePtr model;  ///< Null if no correction gained beyond noise.
  std::vector<Tensor> held;
  std::vector<int> columns;  ///< Those that decide most which rows are near.
};

/// `keys` is by row of the table; rows of one key never correct each other in validation. Tables
/// with several targets, or with too few or too many rows, get no correction.
Correction fit_correction(const Validated& base, const Validation& validation,
                          const std::vector<Influence>& influences,
                          std::span<const std::uint64_t> keys, const EffortPlan& effort);

Validated corrected(Validated validated, const Correction& correction);

}  // namespace architope
