#pragma once

#include "discover/margin.h"
#include "ensemble/validation.h"

namespace architope {

/// Where parts are looked for: a sample of the first fold, and the columns that matter.
struct Survey {
  const Validation& validation;
  Fold fold;
  std::vector<int> columns;
  Tensor f0;  ///< Its scores for the held-out rows.

  [[nodiscard]] const Dataset& data() const { return validation.data(); }
};

/// A side for each training row of a survey.
struct Sides {
  std::vector<int> labels;
  std::vector<double> constants;  ///< By side: the value that all its rows have, or NaN.

  [[nodiscard]] int count() const { return static_cast<int>(constants.size()); }
  [[nodiscard]] bool is_constant(int side) const { return !std::isnan(constants[side]); }
  [[nodiscard]] bool has_constant() const {
    return std::ranges::any_of(constants, [](double value) { return !std::isnan(value); });
  }
};

/// How well each side's expert suits each of some rows.
struct Suitability {
  Tensor predicted;  ///< float64 [rows, sides, targets], in standard deviations of the targets.
  Tensor errors;     ///< float64 [rows, sides]: absolute errors, in those units.
  Tensor losses;     ///< The same shape, under the task's own loss.
};

/// Trains each candidate on its rows, to predict the targets themselves. They train under MAE,
/// whatever loss then judges them, so that rows of another side do not sway them. Empty if one
/// diverged.
std::vector<ModulePtr> train_experts(const Validation& validation,
                                     const std::vector<std::pair<Candidate, Rows>>& lessons);

/// Whether the logarithm of the first target is the easier to learn.
bool is_skewed(const Dataset& data, const Rows& rows);

/// For each side, its constant or a small smooth network of its rows. A label of -1 leaves a row
/// out.
std::vector<ModulePtr> side_experts(const Survey& survey, const Sides& sides, int steps);

Suitability suitability(const std::vector<ModulePtr>& experts, const Validation& validation,
                        const Rows& rows);

/// Each row stays on the side that `expected` gives it, unless another suits it far better.
Stakes stakes_of(const Suitability& suited, const Sides& sides, const Tensor& expected);

}  // namespace architope
