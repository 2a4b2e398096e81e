#pragma once

#include "architope/model.h"

namespace architope {

/// The range that each of a schema's dates has, and the column of `time` if that is not -1.
std::vector<PartModel::Dates> dates_of(const std::vector<Input>& inputs, int time);

/// Makes the model's network and spread from its `parts`.
void compose_parts(Model& model, const PartitionPtr& partition);

/// Format 1 kept only the composed modules of a fitted model, and one spread for both ends.
void upgrade_format1(Model& model);

}  // namespace architope
