#pragma once

#include <array>

#include "architope/options.h"

// What each effort means, and how sure each kind of decision has to be.
namespace architope {

struct EffortPlan {
  int rounds;            ///< Of the race.
  int finalists;         ///< The most candidates in the ensemble.
  double length;         ///< Of a run in the race, against the usual epochs.
  int stretch;           ///< How many times longer finalists train than they raced.
  bool explores;         ///< Whether to try the options that seldom pay.
  int metric_rounds;     ///< Of learning which rows are near.
  int categories;        ///< Tried as partitions; half as many numbers are.
  int border_rows;       ///< That borders are looked for in.
  int importance_cells;  ///< Shuffled to rank the columns.
};

inline const EffortPlan& plan_for(Effort effort) {
  static constexpr std::array<EffortPlan, 3> kPlans = {{{1, 1, 0.5, 3, false, 3, 1, 5000, 5000},
                                                        {3, 4, 1, 1, true, 8, 2, 12'000, 20'000},
                                                        {6, 6, 2, 1, true, 8, 6, 12'000, 20'000}}};
  return kPlans[static_cast<int>(effort)];
}

/// What a richer model must gain on held-out rows before it replaces a plainer one.
struct Bar {
  const char* question;
  double standard_errors;
  double gain = 0;  ///< As a share of the loss.
};

// The bar is higher where the best of many is judged, or where a wrong yes would mislead a reader.
inline constexpr Bar kReplacePart{"replace the part's model", 1};
inline constexpr Bar kOwnModel{"give the part its own model", 1.5};
inline constexpr Bar kCorrect{"correct from neighbours", 2, 0.005};
inline constexpr Bar kRicherBorders{"draw borders with a gate", 2};
inline constexpr Bar kTryPartition{"try the partition", 3, 0.02};
inline constexpr Bar kKeepPartition{"keep the partition", 3, 0.02};

}  // namespace architope
