#pragma once

#include "architope/options.h"
#include "architope/table.h"

namespace architope {

/// A table of the pattern "phases", "flow" or "tariff": three named inputs, any further columns as
/// idle ones, the true `part`, and `y`. The noise is a share of `y`.
Table simulated(const GenerateOptions& options);

}  // namespace architope
