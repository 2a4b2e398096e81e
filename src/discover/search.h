#pragma once

#include "discover/settle.h"
#include "ensemble/influence.h"
#include "ensemble/race.h"

namespace architope {

Survey survey_of(const Ensemble& ensemble, const std::vector<Influence>& ranked,
                 const EffortPlan& effort);

/// Settles each way to propose sides, and lets the survey's held-out rows choose. More sides must
/// do clearly better than fewer. Empty if none promises to beat f_0.
std::optional<Division> best_division(const Survey& survey, const std::vector<Influence>& ranked);

}  // namespace architope
