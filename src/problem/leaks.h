#pragma once

#include "problem/problem.h"

namespace architope {

/// A warning for each target that one column, or a weighted sum of a few, reproduces.
std::vector<std::string> leak_warnings(const Problem& problem);

}  // namespace architope
