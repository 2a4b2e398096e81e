#pragma once

#include "architope/workflow.h"

// Which columns a command reads, and under which options.
namespace architope {

/// Weights, groups and the split: columns about rows, which are no inputs.
std::vector<std::string> bookkeeping_columns(const Options& options);

/// The options that a model's card keeps for `refit` and `fit --like`.
Json inheritable_options(const Options& options);

/// `options`, with those that it leaves at their defaults taken from a model that `fit` made.
Options inherited_options(const Model& model, Options options);

/// The user's options for reading, with the columns that they name.
ReadOptions reading(const Options& options, const Context& context);

/// A split column is not inherited, since a new table seldom has one. Says so.
void note_lost_split(const Model& model, const Options& options, const Context& context);

}  // namespace architope
