#pragma once

#include "discover/links.h"
#include "discover/survey.h"

// First guesses at the sides. They are cheap, and most are wrong.
namespace architope {

/// One side for each value that a region seems to take exactly, and one for the other rows if there
/// are any. `predicted` has what f_0 gives the survey's held-out rows.
Sides constant_sides(const Survey& survey, const Tensor& predicted);

/// Ways to cut sides in two: at a scarce value of the target, and where `links` jump, along the
/// target or along one input. Each label of the leading category gets a cut of its own.
std::vector<Sides> cuts_of(const Survey& survey, const Sides& sides,
                           const std::vector<Link>& links);

/// `sides`, with the rows that have no constant divided by `groups` instead.
Sides regrouped(const Sides& sides, const std::vector<int>& groups);

/// Without the sides that have no rows.
Sides compacted(Sides sides);

}  // namespace architope
