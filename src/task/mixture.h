#pragma once

#include "architope/task.h"

namespace architope {

/// For a gate, whose targets are the likelihoods of a row under several experts:
/// -log sum_k softmax(scores)_k y_k. It is the cross-entropy if y is one-hot.
TaskPtr mixture_task();

}  // namespace architope
