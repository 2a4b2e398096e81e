#pragma once

#include "architope/model.h"

namespace architope {

/// For the columns of most importance and each of the largest parts: the mean prediction of that
/// part's rows, as the column alone is set to each of its usual values there. `x` is as from
/// `encode`.
std::vector<Record::Effect> effects_of(const Model& model, const Tensor& x, int threads);

}  // namespace architope
