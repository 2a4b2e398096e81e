#pragma once

#include "problem/problem.h"

// What is predicted: the task, its classes, and the targets as learners get them.
namespace architope {

inline constexpr const char* kAutomaticLoss = "auto";

/// float64 [rows, names]. A single column of labels gives their indices, which `take_task`
/// replaces.
Tensor raw_targets(const Table& table, const Names& names);

/// The task that `options.loss` names or, for "auto", that suits the problem's training rows.
/// `reason` then gets a sentence that says which.
TaskPtr choose_task(const Table& table, const Options& options, const Problem& problem,
                    std::string* reason = nullptr);

/// Makes `task` the problem's own. A target that it cannot take is a DataError, and the rows of a
/// class that it lacks are left out.
void take_task(const Table& table, const Names& targets, TaskPtr task, const Context& context,
               Problem& problem);

/// Sets `Problem::learned`, once the rest is ready.
void derive_learned(Problem& problem);

}  // namespace architope
