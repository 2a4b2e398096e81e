#pragma once

#include <optional>

#include "features/dataset.h"

namespace architope {

/// Rows that belong together, such as the visits of one patient.
struct Groups {
  std::vector<std::uint64_t> keys;  ///< By row of the table.
  std::vector<int> columns;         ///< That the rows of a group share.
  std::optional<int> label;         ///< One of those that names the group, so a model can know it.
  bool copies = false;              ///< Whether they share their targets too, and are few.
};

/// The groups of `rows` in which several of `inputs`, the first columns of `data`, repeat together
/// far more than by chance. Empty unless most rows are in one.
std::optional<Groups> find_groups(const std::vector<Input>& inputs, const Dataset& data,
                                  const Rows& rows);

/// Lowers the `weights` of the `rows` of a group that is far larger than the others, since it says
/// no more of new groups than a few of them do. Empty weights are all 1, and stay empty if they
/// can.
void limit_dominant_groups(std::span<const std::uint64_t> keys, const Rows& rows,
                           std::vector<double>& weights);

/// The groups that one column's labels make.
Groups labelled_groups(const Dataset& data, int column);

}  // namespace architope
