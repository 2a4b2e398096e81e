#pragma once

#include "ensemble/policy.h"
#include "learn/candidate.h"
#include "learn/network.h"

namespace architope {

/// One change to a candidate. Of the moves of one name, at most one is kept.
struct Move {
  std::string name;
  Json settings;
};

/// The settings that `fit` tries on a table: a first candidate, and rounds of moves from the best.
class Portfolio {
 public:
  /// `forward`: whether rows are to be predicted from earlier ones only.
  Portfolio(const Dataset& data, const Rows& rows, const TaskPtr& loss, const EffortPlan& effort,
            bool forward);

  [[nodiscard]] Candidate first() const { return network_candidate(first_, loss_); }
  [[nodiscard]] std::vector<Move> moves(int round, const Candidate& best) const;
  /// The most networks of the final ensemble, for each fold.
  [[nodiscard]] int finalists() const;

 private:
  [[nodiscard]] std::vector<Move> feature_moves() const;
  [[nodiscard]] std::vector<Move> training_moves(const Candidate& candidate) const;
  [[nodiscard]] std::vector<Move> growth_moves(const Candidate& candidate) const;

  EffortPlan effort_;
  std::size_t rows_;
  bool skewed_ = false, has_codes_ = false, has_long_labels_ = false, has_trend_ = false;
  std::vector<std::string> other_moments_;
  TaskPtr loss_;
  NetworkSettings first_;
};

/// A narrow, smooth network on plain features. It wins where there is little noise.
Candidate smooth_candidate(const TaskPtr& loss, std::size_t rows);

/// A candidate that suited `from` rows, for `to` rows.
Candidate resized(const Candidate& candidate, std::size_t from, std::size_t to);

/// As `resized`, and never for more epochs.
Candidate for_part(const Candidate& candidate, std::size_t from, std::size_t to);

/// A linear model of the columns as they are, which carries a trend on.
Candidate as_linear(const Candidate& candidate);

/// Without the features that only fill in between known dates.
Candidate for_forecast(const Candidate& candidate);

}  // namespace architope
