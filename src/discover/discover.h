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
/// Empty if none lowers the held-out error beyond noise. `influences` rank the table's own
/// columns.
std::optional<Discovery> discover_parts(const Ensemble& ensemble, const Correction& correction,
                                        const std::vector<Influence>& influences,
                                        const EffortPlan& effort);

}  // namespace architope
