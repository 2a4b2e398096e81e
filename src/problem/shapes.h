#pragma once

#include "problem/problem.h"

namespace architope {

/// Marks the schema's exposure, and the columns along which predictions may only rise or fall.
/// What the task or the columns cannot bear is a UsageError.
void mark_shapes(const Options& options, const Task& task, Schema& schema);

/// Whether one of those columns may move a row from one part to another. The parts cannot then
/// have models of their own, since nothing would hold those in order at the border.
bool crosses_directions(const Partition& partition, const std::vector<Input>& inputs);

}  // namespace architope
