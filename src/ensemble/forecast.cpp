#include "ensemble/forecast.h"

#include "learn/targets.h"
#include "partition/boxes.h"

namespace architope {
namespace {

constexpr int kSpans = 6, kFewestRecentRows = 5;
constexpr double kSettledShare = 0.04;  ///< Of the rows.

Rows by_date(Rows rows, const Dataset& data, int column) {
  const auto x = data.x.accessor<double, 2>();
  std::erase_if(rows, [&](int row) { return std::isnan(x[row][column]); });
  std::ranges::stable_sort(rows, {}, [&](int row) { return x[row][column]; });
  return rows;
}

Tensor level_of(const Tensor& predicted, const Rows& rows, const Objective& objective) {
  const Dataset& data = objective.data();
  return objective.task()->best_shift({predicted, take_rows(data.y, rows), weights_at(data, rows)});
}

Rows recent_among(const Forecast& forecast, const Rows& rows) {
  Rows recent;
  std::ranges::set_intersection(forecast.recent, rows, std::back_inserter(recent));
  return recent;
}

/// Past its last date a tree or a network stays as it is on that date, which may be a holiday. This
/// shift of its scores gives it the mean effect of the last few dates instead.
Tensor settling(Module& model, const Dataset& data, int column, const Rows& rows) {
  const Fold fold = latest_split(rows, to_vector<double>(data.x.select(1, column)), kSettledShare);
  const Tensor x = take_rows(data.x, sample_rows(fold.held.empty() ? rows : fold.held, 2000, 0));
  const Tensor own = forward_rows(model, x);
  x.select(1, column).fill_(x.select(1, column).nan_to_num(-INFINITY).max());
  return (own - forward_rows(model, x)).mean(0);
}

/// The latest period in the order of its dates.
class Period {
 public:
  Period(const Forecast& forecast, const Objective& objective)
      : objective_(objective),
        rows_(by_date(forecast.latest, objective.data(), forecast.column)),
        places_(to_indices(positions_in(forecast.latest, rows_))),
        dates_(column_at(objective.data().x, forecast.column, rows_)) {}

  [[nodiscard]] std::int64_t size() const { return std::ssize(rows_); }
  [[nodiscard]] Rows last(std::int64_t window) const {
    return slice(start_of(size() - window), size());
  }

  /// Cuts the period into spans, and moves each by the errors of the `window` rows before it.
  /// `predicted` and the result are in the order of `Forecast::latest`.
  [[nodiscard]] Tensor followed(const Tensor& predicted, std::int64_t window) const {
    const Tensor plain = predicted.index_select(0, places_), moved = plain.clone();
    for (int span = 1; span < kSpans; ++span) {
      const std::int64_t from = start_of(span * size() / kSpans),
                         to = start_of((span + 1) * size() / kSpans);
      if (from < kFewestRecentRows) continue;
      const std::int64_t back = start_of(std::max<std::int64_t>(from - window, 0));
      moved.slice(0, from, to) +=
          level_of(plain.slice(0, back, from), slice(back, from), objective_);
    }
    return predicted.index_copy(0, places_, moved);
  }

  /// For each row, the level of the errors in its own run of about `window` rows.
  [[nodiscard]] Tensor levels(const Tensor& predicted, std::int64_t window) const {
    const Tensor plain = predicted.index_select(0, places_), own = at::zeros_like(plain);
    for (std::int64_t to = size(), from = 0; to > 0; to = from) {
      from = to < 2 * window ? 0 : start_of(to - window);
      own.slice(0, from, to) += level_of(plain.slice(0, from, to), slice(from, to), objective_);
    }
    return at::zeros_like(predicted).index_copy(0, places_, own);
  }

 private:
  /// Rows of one date stay together.
  [[nodiscard]] std::int64_t start_of(std::int64_t at) const {
    return at < size() ? std::ranges::lower_bound(dates_, dates_[at]) - dates_.begin() : at;
  }
  [[nodiscard]] Rows slice(std::int64_t from, std::int64_t to) const {
    return {rows_.begin() + from, rows_.begin() + to};
  }

  const Objective& objective_;
  Rows rows_;
  Tensor places_;
  std::vector<double> dates_;
};

/// Sets the forecast's recent rows, and returns the size of their window; 0 if no level is worth
/// following.
std::int64_t find_recent_rows(Forecast& forecast, const Validation& validation) {
  const Objective& objective = *validation.objective;
  const Period period(forecast, objective);
  const Tensor& plain = forecast.predicted;
  const Rows& rows = forecast.latest;
  if (period.size() < 4L * kFewestRecentRows || !level_of(plain, rows, objective).defined())
    return 0;
  const auto window_of = [&](int divisor) {
    return std::max<std::int64_t>(period.size() / divisor, kFewestRecentRows);
  };
  const std::int64_t window = std::ranges::min(
      {window_of(4), window_of(8), window_of(16)}, {},
      [&](std::int64_t tried) { return objective.mean(period.followed(plain, tried), rows); });
  if (!validation.referee->prefers(kFollowLevel, validation.data().inputs[forecast.column].name,
                                   objective.losses(plain, rows),
                                   objective.losses(period.followed(plain, window), rows)))
    return 0;
  std::ranges::sort(forecast.recent = period.last(window));
  return window;
}

}  // namespace

std::optional<int> leading_date(const Dataset& data, const std::vector<Influence>& influences) {
  const auto is_date = [&](int j) { return data.inputs[j].kind == ColumnKind::date; };
  const auto date = std::ranges::find_if(influences, is_date, &Influence::column);
  return date == influences.end() ? std::nullopt : std::optional(date->column);
}

std::optional<Forecast> fit_forecast(const Validation& whole,
                                     const std::vector<Candidate>& candidates, int column,
                                     const Rows& rows) {
  const Fold fold = latest_split(rows, to_vector<double>(whole.data().x.select(1, column)), 0.125);
  if (fold.held.empty() || fold.train.size() < fold.held.size()) return {};
  Validation forward = whole.on({std::make_shared<Fold>(fold)});
  forward.whole = std::make_shared<Fold>(Fold{rows});
  std::vector<Trial> trials;
  trials.reserve(candidates.size() + 2);
  for (const Candidate& own : candidates)
    trials.push_back({for_forecast(own), forward, "later dates", nullptr, false});
  const Candidate line = straight_candidate(whole.objective->task(), true);
  for (const Candidate& own : {where_known({{"trend", false}}, line), line})
    trials.push_back({own, forward, "line", nullptr, false});
  train_trials("Holding out the latest period", each_of(trials));
  std::erase_if(trials, [](const Trial& trial) { return !trial.validated(); });
  if (trials.empty()) return {};
  std::vector<Validated> plain;
  plain.reserve(trials.size());
  const auto settle = [&](const Trial& trial, Module& model, const Rows& known) {
    const Tensor shift = settling(model, whole.data(), column, known);
    return trial.candidate.family == line.family ? at::zeros_like(shift) : shift;
  };
  for (Trial& trial : trials) {
    Outcome& outcome = trial.outcomes[0];
    outcome.predictions = outcome.predictions + settle(trial, *outcome.model, fold.train);
    plain.push_back(*trial.validated());
  }
  Forecast forecast{column, fold.held, mix(plain, forward).held[0]};
  Dataset levelled = whole.data();
  std::optional<Objective> on_levelled;
  if (const std::int64_t window = find_recent_rows(forecast, forward); window > 0) {
    const Period period(forecast, *whole.objective);
    const TaskPtr& task = whole.objective->task();
    // The members learn the targets less their level, or they would take a shift for a season.
    Tensor levels = at::zeros_like(forecast.predicted);
    if (task->traits().residual) {
      levels = period.levels(forecast.predicted, window);
      levelled.y = levelled.y.index_add(0, to_indices(fold.held), -levels);
      forward.objective = &on_levelled.emplace(task, levelled, rows);
    }
    // They are weighed as they will be used. Across a shift, their plain errors tell nothing.
    for (Trial& trial : trials) {
      trial.validation = forward;
      trial.outcomes[0].predictions =
          period.followed(trial.outcomes[0].predictions, window) - levels;
    }
  }
  const auto lower = std::ranges::min_element(trials, {}, [&](const Trial& trial) {
    return trial.role == "line" ? held_error(*trial.validated(), forward) : INFINITY;
  });
  if (lower->role == "line") lower->role = "straight";
  const Mixture mixture = finished_mixture(trials, static_cast<int>(candidates.size()));
  forecast.predicted = at::zeros_like(forecast.predicted);
  Tensor shift = at::zeros_like(forecast.predicted[0]);
  for (std::size_t i = 0; i < plain.size(); ++i) {
    if (mixture.weights[i] == 0) continue;
    forecast.predicted.add_(plain[i].held[0], mixture.weights[i]);
    shift.add_(settle(trials[i], *trials[i].validated()->model, rows), mixture.weights[i]);
  }
  forecast.model = flat_blend({mixture.model, constant(to_vector<double>(shift))}, {{1, 1}});
  return forecast;
}

Forecast forward_forecast(const Validated& validated, const Validation& validation, int column) {
  Forecast forecast{column, validation.folds[0]->held, validated.held[0]};
  find_recent_rows(forecast, validation);
  return forecast;
}

bool shows_level(const Forecast& forecast, const Rows& rows) {
  return forecast.recent.empty() || recent_among(forecast, rows).size() >= kFewestRecentRows;
}

ModulePtr following_level(const ModulePtr& model, const Forecast& forecast,
                          const Objective& objective, const Rows& rows) {
  const Rows recent = recent_among(forecast, rows);
  if (recent.size() < kFewestRecentRows) return model;
  const Dataset& data = objective.data();
  const Tensor level = level_of(forward_rows(*model, data.x, recent), recent, objective);
  const double last = std::ranges::max(column_at(data.x, forecast.column, forecast.recent));
  const PartitionPtr later = box_partition(
      {{"later", {{forecast.column, point_range(forecast.column, last).high}}}}, data.inputs);
  const auto step =
      std::make_shared<ArchitopeModule>(later, constant(std::vector<double>(level.size(0))),
                                        std::vector{constant(to_vector<double>(level))});
  return flat_blend({model, step}, {{1, 1}});
}

}  // namespace architope
