#pragma once

#include "ensemble/parts.h"

namespace architope {

struct Discovery {
  Routing routing;
  std::vector<PartFit> parts;
  std::string column;  ///< Set if the parts are this column's labels.
  std::string by;      ///< What divides the rows, in words.
  double gain = 0;     ///< The share of f_0's held-out error that the parts save.
};

/// Tries the table's own categories, a threshold, and borders learned from jumps in the target.
/// Empty if none lowers the held-out error beyond noise. `ranked` has every column, and
/// `own_ranked` the table's own, without those that follow from its dates.
std::optional<Discovery> discover_parts(const Ensemble& ensemble, const Correction& correction,
                                        const std::vector<Influence>& ranked,
                                        const std::vector<Influence>& own_ranked,
                                        const EffortPlan& effort);

}  // namespace architope
