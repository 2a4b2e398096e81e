#pragma once

#include <span>

#include "architope/task.h"

namespace architope {

/// A parabola in place of each score's loss, for learners that take Newton steps. Both arrays are
/// [rows, width], and scaled together so that the mean curvature is 1.
struct Parabolas {
  std::vector<float> slopes, curvatures;
};

/// `scores` is [rows, width], `y` is [rows, targets] and about standardised, and `weights` has one
/// for each row or is empty.
void fit_parabolas(const Task& task, std::span<const float> scores, std::span<const float> y,
                   int targets, std::span<const float> weights, Parabolas& parabolas);

}  // namespace architope
