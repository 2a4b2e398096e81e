#pragma once

#include "features/words.h"

namespace architope {

/// The rows that a column's words are learned from.
struct TextRows {
  Rows rows;                   ///< Those that have a text.
  std::vector<int> folds;      ///< For each, from 0 to `kTextFolds` - 1.
  Tensor targets;              ///< float64 [rows, scores], standardised.
  std::vector<float> weights;  ///< Empty if rows count alike.
};

inline constexpr int kTextFolds = 5;

struct ScoredWords {
  Words words;
  Tensor held;  ///< float64 [rows, scores]: from weights that never saw the row's fold.
};

/// Ridge regression on TF-IDF features. The first fold chooses the penalty.
ScoredWords score_words(const Column& column, const TextRows& taught, int threads);

}  // namespace architope
