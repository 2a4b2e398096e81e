#pragma once

#include "features/dataset.h"

namespace architope {

/// A column that is made of two.
struct Pair {
  enum class Kind {
    difference,
    ratio,
    cross,  ///< Of two categories: a label for each combination that enough rows share.
            ///< Of a column of whole numbers with itself: a label for each such number.
  };
  Kind kind = Kind::difference;
  int first = 0, second = 0;
};

struct PairedColumns {
  std::vector<Input> inputs;  ///< The table's own, and then the new ones.
  ModulePtr module;           ///< From rows of the former to rows of all.
};

/// The labels of a cross are those of `rows`.
PairedColumns fit_pairs(const std::vector<Pair>& pairs, const Dataset& data, const Rows& rows);

/// The new column of a difference or a ratio, where a value that is not finite counts as missing.
inline double pair_value(Pair::Kind kind, double first, double second) {
  const double value = kind == Pair::Kind::ratio ? first / second : first - second;
  return std::abs(value) < 1e100 ? value : NAN;
}

/// One number for a combination of two labels, of which the second has `labels`.
inline double cross_key(double first, double second, double labels) {
  return (first >= 0 ? first + 1 : 0) * (labels + 1) +
         (second >= 0 && second < labels ? second + 1 : 0);
}

}  // namespace architope
