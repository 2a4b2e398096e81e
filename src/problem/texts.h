#pragma once

#include "problem/problem.h"

// Which columns are read word by word, and what their training rows are told.
namespace architope {

/// The scores that the training rows get in place of their own, which have seen their targets.
struct HeldScores {
  int first_input = 0;
  Rows rows;
  Tensor scores;  ///< float64 [rows, scores]
};

/// The inputs and left-out columns that hold free text or long labels.
Names wordy_columns(const Table& table, const Problem& problem);

/// Adds the scores of each of `columns` to the schema's inputs, if they say something of the target
/// on held-out rows or the column is `forced`.
std::vector<HeldScores> add_word_scores(const Table& table, const Names& columns,
                                        const Names& forced, int threads, Problem& problem);

}  // namespace architope
