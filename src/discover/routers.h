#pragma once

#include "discover/experts.h"
#include "ensemble/parts.h"

namespace architope {

/// Learns from `columns` alone which expert suits a row: by thresholds or a linear gate, or by a
/// network where those do clearly worse. Empty if fewer than two experts are left with rows.
std::optional<Routing> fit_router(Experts experts, const Validation& validation,
                                  const std::vector<int>& columns);

}  // namespace architope
