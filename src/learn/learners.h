#pragma once

#include "architope/learner.h"

// The learners that come with the library, but for networks trained by Adam.
namespace architope {

/// Boosted trees, grown by LightGBM. An epoch is a round.
std::shared_ptr<const Learner> tree_learner();

/// Ridge regression under the task's loss. An epoch is a Newton step.
std::shared_ptr<const Learner> linear_learner();

/// A small tanh network, by Levenberg and Marquardt's method on squared errors, with its penalty
/// set by MacKay's evidence rule. It is for small tables with little noise. An epoch is a step.
std::shared_ptr<const Learner> second_order_learner();

}  // namespace architope
