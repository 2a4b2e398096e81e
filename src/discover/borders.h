#pragma once

#include "discover/settle.h"
#include "ensemble/parts.h"

namespace architope {

/// Draws a division's borders for good, on the rows of all folds. They are thresholds or a formula,
/// unless a curve does better on held-out rows. Empty if fewer than two parts are left.
std::optional<Routing> draw_borders(const Survey& survey, const Division& division);

}  // namespace architope
