#pragma once

#include "features/dataset.h"

namespace architope {

/// By row: equal for those of `rows` that are copies of one record, perhaps rounded or given
/// another date. Rows that repeat by chance are no copies. The first columns of `x` are `inputs`,
/// and any others follow from them. `coarse` is whether targets often agree by chance, as classes
/// and counts do.
std::vector<std::uint64_t> copy_keys(const std::vector<Input>& inputs, const Tensor& x,
                                     const Tensor& y, const Rows& rows, bool coarse);

}  // namespace architope
