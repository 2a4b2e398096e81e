#pragma once

#include "search/candidate.h"

namespace architope {

enum class Effort { quick, standard, thorough };
Effort parse_effort(const std::string& name);

/// One change to a candidate. Of the moves of one name, at most one is kept.
struct Move {
  std::string name;
  Json settings;
};

/// The settings that `fit` tries on a table: a first candidate, and rounds of moves from the best.
class Portfolio {
 public:
  /// `forward`: whether rows are to be predicted from earlier ones only.
  Portfolio(const Dataset& data, const Rows& rows, const Loss& loss, Effort effort, bool forward);

  [[nodiscard]] const Candidate& first() const { return first_; }
  [[nodiscard]] int rounds() const;
  [[nodiscard]] std::vector<Move> moves(int round, const Candidate& best) const;
  /// The most networks of the final ensemble, for each fold.
  [[nodiscard]] int finalists() const;
  /// How many times longer the finalists train than they did in the race.
  [[nodiscard]] int stretch() const { return effort_ == Effort::quick ? 3 : 1; }

 private:
  [[nodiscard]] std::vector<Move> feature_moves() const;
  [[nodiscard]] std::vector<Move> training_moves(const Candidate& best) const;
  [[nodiscard]] std::vector<Move> growth_moves(const Candidate& best) const;

  Effort effort_;
  std::size_t rows_;
  bool skewed_ = false, has_codes_ = false, has_long_labels_ = false, has_trend_ = false;
  std::vector<std::string> other_moments_;
  Candidate first_;
};

/// A narrow, smooth network on plain features. It wins where there is little noise.
Candidate smooth_candidate(const Loss& loss, std::size_t rows);

/// A candidate that suited `from` rows, for `to` rows: the work grows with their square root.
Candidate resized(Candidate candidate, std::size_t from, std::size_t to);

/// A short, gentle run, for training one of this candidate's networks further.
Candidate for_tuning(Candidate candidate, std::size_t rows);

/// A linear model of the columns as they are, which carries a trend on.
Candidate as_linear(const Candidate& candidate);

/// Without the features that only fill in between known dates.
Candidate for_forecast(Candidate candidate);

}  // namespace architope
