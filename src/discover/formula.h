#pragma once

#include "discover/margin.h"
#include "features/dataset.h"
#include "features/transforms.h"

namespace architope {

/// A border between two sides that can be written in a line.
struct Formula {
  ModulePtr scores;
  std::vector<std::string> rules;  ///< For each side, such as "speed * size / viscosity < 2300".
};

/// The straight border `model` in `scalings`, with the roundest weights that divide `rows` as well.
/// In logarithms it is a product of powers, and otherwise a sum.
Formula as_formula(MarginModel model, const std::vector<Scaling>& scalings, const Dataset& data,
                   const Rows& rows, const Stakes& stakes);

/// The number of fewest digits above `low` and up to `high`, so that a rule reads well.
double round_between(double low, double high);

}  // namespace architope
