#pragma once

#include "features/dataset.h"

namespace architope {

struct Influence {
  int column = 0;
  double size = 0;  ///< Mean change of the first target's prediction when the column is shuffled.
};

/// Every column of `data`, the most influential first, judged on a sample of `rows`.
std::vector<Influence> influences(Module& model, const Dataset& data, const Rows& rows);

/// Those of the first `columns` columns: a table's own, without those that follow from its dates.
std::vector<Influence> among_first(std::vector<Influence> ranked, std::size_t columns);

}  // namespace architope
