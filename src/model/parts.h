#pragma once

#include "architope/model.h"

namespace architope {

/// The range that each of a schema's dates has.
std::vector<PartModel::Dates> dates_of(const std::vector<Input>& inputs);

/// Makes the model's network and spread from its `parts`.
void compose_parts(Model& model, const PartitionPtr& partition);

/// The parts of a model that was saved in format 1, which kept only the composed modules.
std::vector<PartModel> parts_of_format1(const Model& model);

}  // namespace architope
