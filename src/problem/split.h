#pragma once

#include "problem/problem.h"

namespace architope {

/// Sets test rows aside: by time or by group if the options say so, and otherwise at random within
/// each stated part and class.
void split_rows(const Table& table, const Options& options, Problem& problem);

}  // namespace architope
