#pragma once

#include "architope/nn.h"
#include "features/dataset.h"

// How learners keep predictions rising or falling along the columns that have a direction.
namespace architope {

/// For each of the `features`: 1 if the prediction may only rise with it, -1 if only fall, and
/// otherwise 0. Each feature of a column with a direction must follow that column alone, one way.
std::vector<int> feature_directions(Module& features, const Dataset& data);

/// The least and the greatest value of each of a dense network's arrays.
struct Limits {
  std::vector<Tensor> low, high;
};

/// Limits under which every output of `network` keeps the `directions` of its inputs, if its
/// activation never falls. Empty if those are all 0.
///
/// A hidden unit rises, falls, or ignores those inputs, and a weight's sign follows from the units
/// at its ends. Falling units with negative weights give the concave shapes that ReLU units alone
/// would lack.
Limits limits_for(const Dense& network, std::vector<int> directions);

}  // namespace architope
