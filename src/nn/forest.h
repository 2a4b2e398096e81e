#pragma once

#include "architope/module.h"

namespace architope {

/// The arrays of a `kernels::Forest`.
struct Trees {
  std::vector<std::int32_t> starts = {0}, features, parents;
  std::vector<float> cuts, values;
  int outputs = 1;
};

/// The same trees as linked nodes: each tree's splits, and then its leaves.
struct TreeNodes {
  std::vector<int> roots;
  std::vector<int> features, below, above;  ///< A leaf leads to itself on both sides.
  std::vector<float> cuts, values;
  int depth = 0;
};

TreeNodes nodes_of(const Trees& trees);

/// The sum of `trees`, from float32 features to float32 outputs. A tree is an architope of
/// constants on boxes.
ModulePtr forest(const Trees& trees);

/// While it lives, this thread's traces record a forest as one operation, `architope::forest`, and
/// not as a descent. Its arguments are the input, the arrays of `Trees` in order, and `outputs`.
struct ForestsAsOperations {
  ForestsAsOperations();
  ~ForestsAsOperations();
};

Trees trees_from(const std::vector<Tensor>& arrays, int outputs);

}  // namespace architope
