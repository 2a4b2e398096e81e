#pragma once

#include "learn/candidate.h"

// The candidates that `fit` tries.
namespace architope {

/// The rows that the settings in portfolio.json are written for.
inline constexpr std::size_t kPortfolioRows = 10'000;

/// A list of settings, in the order in which they are worth trying. There is one for losses of
/// the residual, and one for all others. `make portfolio` remakes them.
const Json& stored_portfolio(const Task& task);

/// A `list` like the stored one, made to suit `rows` of a table and its task. `forward` is whether
/// rows are to be predicted from earlier ones only.
std::vector<Candidate> suited_candidates(const Json& list, const Dataset& data, const Rows& rows,
                                         const TaskPtr& task, bool forward);

/// A user's list of candidates, as it stands.
std::vector<Candidate> stated_candidates(const Json& list, const TaskPtr& task, std::size_t rows,
                                         bool forward);

/// A network that is fair on most tables. Networks in a list take from it what they leave out.
Candidate usual_candidate(const TaskPtr& loss, std::size_t rows);

/// A narrow, smooth network on plain features. It wins where there is little noise.
Candidate smooth_candidate(const TaskPtr& loss, std::size_t rows);

/// A tiny network of the columns and their logarithms, trained to convergence, for a law with
/// little noise. It learns the target's logarithm if that is `skewed`.
Candidate law_candidate(const TaskPtr& loss, bool skewed, int height, int steps);

/// A linear model of the columns as they are, which carries a trend on. If it is for later
/// dates, it does so even past a value at which the targets so far pile up.
Candidate straight_candidate(const TaskPtr& loss, bool forward);

/// A candidate that suited `from` rows, for `to` rows.
Candidate resized(const Candidate& candidate, std::size_t from, std::size_t to);

/// As `resized`, and never for more epochs.
Candidate for_part(const Candidate& candidate, std::size_t from, std::size_t to);

/// Whether it has features that only fill in between known dates.
bool fills_in_dates(const Candidate& candidate);
/// Without those.
Candidate for_forecast(const Candidate& candidate);

}  // namespace architope
