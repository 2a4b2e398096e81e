#pragma once

#include "architope/workflow.h"

// The options that retraining takes from a model that `fit` made.
namespace architope {

inline bool keeps_rows(const Options& options) {
  return options.neighbours && !options.no_neighbours;
}

/// What a model's record keeps of the options that made it.
Record::Kept kept_options(const Options& options);

/// `options`, with those that it leaves at their defaults taken from the model.
Options inherited(const Model& model, const Options& options);
RefitOptions inherited(const Model& model, RefitOptions options);

/// A split column is not inherited, since a new table seldom has one. Says so.
void note_lost_split(const Model& model, const std::string& split_column, const Context& context);

}  // namespace architope
