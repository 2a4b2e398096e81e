#pragma once

#include "discover/survey.h"

namespace architope {

/// Sides, their experts and the border between them, which agree with each other.
struct Division {
  Sides sides;
  std::vector<ModulePtr> experts;
  ModulePtr scores;  ///< From a row to a score for each side.
};

/// Of the survey's held-out rows. A side whose expert does worse than f_0 is left to f_0, as a part
/// would be.
std::vector<double> held_losses(const Survey& survey, const Division& division);

/// Fits experts and a border in turn, starting from `sides`. Rows move to the side that suits them,
/// and sides with no jump between them become one. Empty if only one is left, or if no expert beats
/// f_0.
std::optional<Division> settle(const Survey& survey, Sides sides);

}  // namespace architope
