#pragma once

#include <array>

#include "architope/options.h"

// What each effort means, and how sure each kind of decision has to be.
namespace architope {

/// Budgets are in runs of the usual network on the same rows, so they grow with the table.
struct EffortPlan {
  int candidates;        ///< The most that are taken from the portfolio.
  double length;         ///< Of their runs, against the portfolio's.
  double least_seconds;  ///< A run counts as no shorter, so that small tables get more of them.
  double brief_runs;     ///< For the race's round of short runs.
  double full_runs;      ///< For its round of whole runs.
  double folds_runs;     ///< For the finalists, on each further fold.
  int finalists;         ///< The most.
  int models;            ///< About how many are trained on all rows, and kept.
  bool explores;         ///< Whether to try the options that seldom pay.
  int metric_rounds;     ///< Of learning which rows are near.
  int categories;        ///< Tried as partitions; half as many numbers are.
  int border_rows;       ///< That borders are looked for in.
  int importance_cells;  ///< Shuffled to rank the columns.
};

inline const EffortPlan& plan_for(Effort effort) {
  // clang-format off
  static constexpr std::array<EffortPlan, 3> kPlans = {{
  //  quick, standard and thorough; the columns are the fields above
      { 4, 0.5, 0.02,  0,  5,  2,  2,  2, false, 3, 1,  5000,   5000},
      {36, 1,   0.2,  24, 28, 18, 12, 16, true,  8, 2, 12'000, 20'000},
      {48, 2,   0.4,  80, 90, 60, 20, 32, true,  8, 6, 12'000, 20'000}}};
  // clang-format on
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
inline constexpr Bar kBlend{"go beyond a linear model", 1};
inline constexpr Bar kFewerColumns{"read fewer columns", 2, 0.03};
inline constexpr Bar kAddPairs{"add columns made of others", 2, 0.03};
inline constexpr Bar kOwnModel{"give the part its own model", 1.5};
inline constexpr Bar kCorrect{"correct from neighbours", 2, 0.005};
inline constexpr Bar kFollowLevel{"follow the latest level", 2, 0.02};
inline constexpr Bar kVarySpread{"vary the intervals", 1};
inline constexpr Bar kRicherBorders{"draw richer borders", 1};
inline constexpr Bar kMoreSides{"divide further", 2, 0.05};
inline constexpr Bar kTryPartition{"try the partition", 3, 0.02};
inline constexpr Bar kKeepPartition{"keep the partition", 3, 0.02};
inline constexpr Bar kKeepConstants{"keep the constant parts", 1};

}  // namespace architope
