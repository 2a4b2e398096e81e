#pragma once

#include <memory>

#include "features/dataset.h"

namespace architope {

struct Fold {
  Rows train, held;
};
using FoldPtr = std::shared_ptr<const Fold>;
using Folds = std::vector<FoldPtr>;

/// scikit-learn's `train_test_split(rows, test_size=share, random_state=seed)`, order included.
Fold random_split(const Rows& rows, double share, std::uint32_t seed);

/// scikit-learn's `KFold(count, shuffle=True, random_state=seed)`.
Folds shuffled_folds(const Rows& rows, int count, std::uint32_t seed);

/// Folds of about equal size, in which rows of one key stay together. `keys` is by row of the
/// table, and so are any `classes`, which are then shared out evenly.
Folds grouped_folds(const Rows& rows, std::span<const std::uint64_t> keys, int count,
                    std::uint64_t seed, const Tensor& classes = {});

/// Holds out the latest `share` of the rows; rows of one time stay together.
Fold latest_split(const Rows& rows, std::span<const double> times, double share);

/// Successive periods of the later half, the latest first, each predicted from all rows before it.
Folds forward_folds(const Rows& rows, std::span<const double> times, int count);

/// A key for each row of `x`, equal where the rows are.
std::vector<std::uint64_t> duplicate_keys(const Tensor& x);

/// A fold for each of the `numbers`, which are by row and start at 0.
Folds numbered_folds(const Rows& rows, std::span<const int> numbers);

/// Each fold holds out only the groups that first appear in its held-out rows and a third of the
/// others, and trains on none of those. With no `keys`, the folds stay as they are.
Folds of_new_groups(const Folds& folds, std::span<const std::uint64_t> keys, std::uint64_t seed);

}  // namespace architope
