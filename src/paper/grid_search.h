#pragma once

#include "jobs/runner.h"

namespace architope {

/// One network to choose by cross-validation, and then train on all of `rows`.
struct Search {
  std::string name;  ///< Enters the seeds, so it must differ between searches.
  std::vector<Candidate> candidates;
  Rows rows;
  Folds folds;
  /// In place of candidates: the index of an earlier search, whose winner this one takes.
  std::optional<std::size_t> follows;
};

struct GridResult {
  Candidate candidate;
  std::string status;  ///< "complete", "dropped", "diverged" or "unopposed".
  double error = NAN;  ///< Mean over the folds that it ran on, as far as it got.
  int folds = 0, epochs = 0;
  std::map<int, double> curve;  ///< Error by epoch, on the first fold.
};

struct SearchResult {
  std::vector<GridResult> trials;
  std::size_t winner = 0;
  ModulePtr model;
  double seconds = 0;
};

/// Runs all searches in the same rounds. Candidates that differ only in epochs share one run. With
/// `racing`, poor runs are dropped early, on their errors alone.
std::vector<SearchResult> grid_search(Runner& runner, const Objective& objective,
                                      const std::vector<Search>& searches, bool racing,
                                      std::uint64_t seed);

}  // namespace architope
