#pragma once

#include "architope/model.h"
#include "features/dataset.h"

namespace architope {

/// float64 [lists, columns]: the median of each number and the commonest of each label, for each
/// list of rows. Too short a list takes those of all the lists together.
Tensor typical_rows(const std::vector<Input>& inputs, const Tensor& x,
                    const std::vector<Rows>& lists);

/// The figure whose rise measures a column's importance.
std::string importance_metric(const Task& task);

/// float64 [rows, inputs]: how far each row's part in that figure rises when one column is shuffled
/// among the rows of its part. `x` is as from `encode`, and `part` is int64 [rows].
Tensor permutation_rises(const Model& model, const Tensor& x, const Tensor& y, const Tensor& part,
                         int threads);

/// The shares of `Model::explain`, added up over the inputs that come from one column.
Tensor by_column(const Model& model, const Tensor& shares);

}  // namespace architope
