#pragma once

#include "architope/learner.h"

namespace architope {

/// Starts the lesson with its own learner. If the candidate asks for `pairs`, that many of the
/// differences, ratios and crosses of two columns are added first: those that best explain what a
/// short run of trees leaves.
std::unique_ptr<Learning> begin_lesson(const Lesson& lesson);

/// How many of them could each remove a fair share of it.
int promising_pairs(const Lesson& lesson);

/// The seconds that choosing them takes, as in `Learner::cost`.
double pairing_cost(const Candidate& candidate, std::size_t rows, int columns);

}  // namespace architope
