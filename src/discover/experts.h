#pragma once

#include "discover/links.h"
#include "ensemble/validation.h"

namespace architope {

/// Small smooth networks, each for the rows that follow one law.
struct Experts {
  std::vector<ModulePtr> models;
  double usual_error = 0;  ///< Of an expert on its own rows, in the units of `errors`.

  /// float64 [rows, experts]: absolute errors, in standard deviations of the targets.
  [[nodiscard]] Tensor errors(const Validation& validation, const Rows& rows) const;
};

/// One expert for each of the groups that `labels` make of `rows`.
Experts train_experts(const Validation& validation, const Rows& rows,
                      const std::vector<int>& labels);

/// Starts from many small communities. Their experts compete for rows, and two groups merge if
/// each one's expert carries over to the rows just across their border. What is left is divided by
/// jumps; fewer than two experts mean that there is none.
Experts find_experts(const Validation& validation, const Rows& rows,
                     const std::vector<Link>& links);

}  // namespace architope
