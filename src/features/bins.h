#pragma once

#include "features/recipe.h"

namespace architope {

/// Columns as trees read them: only their order counts.
struct Bins {
  ModulePtr features;  ///< To float32 [rows, features], with nothing missing.
  Tensor bins;         ///< float32 [fitted rows, features]: how many of the cuts each value passes.
  std::vector<std::vector<float>> cuts;  ///< By feature, rising.
};

/// At most `most` bins a feature. Labels are put in the order of their mean in each column of
/// `targets`, which has a row for each of `rows`, and with `counts` in that of their frequency too.
Bins fit_bins(const Recipe& recipe, const Dataset& data, const Rows& rows, const Tensor& targets,
              int most, bool counts);

}  // namespace architope
