#include "features/means.h"

#include "base/random.h"
#include "features/transforms.h"

namespace architope {
namespace {

constexpr int kInnerFolds = 8;
constexpr double kPriorRows = 5;
constexpr double kFarthest =
    20;  ///< In standard deviations: one wild target must not make a wild feature.

}  // namespace

Features fit_label_means(const std::vector<int>& columns, const Dataset& data, const Rows& rows,
                         const Tensor& targets) {
  // Drawn from a row's inputs, so that duplicate rows cannot reveal each other's target.
  std::vector<std::int64_t> folds;
  folds.reserve(rows.size());
  for (const auto row : rows) folds.push_back(hash_row(data.x, row) % kInnerFolds);
  const Tensor fold = to_tensor(folds), y = targets.to(at::kDouble).clamp(-kFarthest, kFarthest);
  const Tensor counted = at::cat({y, at::ones({y.size(0), 1}, at::kDouble)}, 1);
  const auto shrunk = [](const Tensor& sums) {
    return (sums / (sums.slice(-1, -1) + kPriorRows)).to(at::kFloat);
  };
  std::vector<Tensor> tables, cross_fitted;
  for (const int column : columns) {
    const std::int64_t slots = std::ssize(data.inputs[column].levels) + 2;
    const Tensor slot =
        (to_tensor(column_at(data.x, column, rows)) + 2).nan_to_num(1).to(at::kLong);
    const Tensor cell = slot * kInnerFolds + fold;
    const Tensor by_fold =
        at::zeros({slots * kInnerFolds, counted.size(1)}, at::kDouble).index_add_(0, cell, counted);
    const Tensor total = by_fold.view({slots, kInnerFolds, -1}).sum(1);
    tables.push_back(shrunk(total));
    cross_fitted.push_back(shrunk(total.index_select(0, slot) - by_fold.index_select(0, cell)));
  }
  return {lookup(columns, tables), at::cat(cross_fitted, 1)};
}

}  // namespace architope
