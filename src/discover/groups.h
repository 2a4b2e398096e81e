#pragma once

#include "discover/links.h"
#include "ensemble/validation.h"

namespace architope {

/// A group for each of `rows`, or nothing if they are all one. It starts from many small
/// communities, with an expert each. The experts compete for rows, and two groups merge if each
/// one's expert carries over to the rows just across their border.
std::vector<int> linked_groups(const Validation& validation, const Rows& rows,
                               const std::vector<Link>& links);

}  // namespace architope
