#pragma once

#include "architope/nn.h"

namespace architope {

/// As `blend`, with nested blends opened, so that a module that they share runs once.
ModulePtr flat_blend(const std::vector<ModulePtr>& members, std::span<const double> weights);

ModulePtr mean_of(const std::vector<ModulePtr>& members);

/// A blend as two: of the terms that `other` lacks, and of those that it has. Either may be null.
std::pair<ModulePtr, ModulePtr> split_blend(const ModulePtr& whole, const ModulePtr& other);

}  // namespace architope
