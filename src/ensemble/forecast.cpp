#include "ensemble/forecast.h"

#include "learn/targets.h"
#include "partition/boxes.h"

namespace architope {
namespace {

constexpr int kSpans = 6, kFewestRecentRows = 5;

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

/// Cuts the latest period into spans, and moves each by the errors of the rows just before it.
/// Keeps the number of such rows that gains most, if any does.
void find_recent_rows(Forecast& forecast, const Validation& validation) {
  const Objective& objective = *validation.objective;

  const Rows rows = by_date(forecast.latest, validation.data(), forecast.column);
  const std::vector<double> dates = column_at(validation.data().x, forecast.column, rows);
  const Tensor plain = take_rows(forecast.predicted, positions_in(forecast.latest, rows));
  // Rows of one date stay together.
  const auto start_of = [&](std::int64_t at) {
    return at < std::ssize(rows) ? std::ranges::lower_bound(dates, dates[at]) - dates.begin() : at;
  };
  const auto slice = [&](std::int64_t from, std::int64_t to) {
    return Rows(rows.begin() + from, rows.begin() + to);
  };
  const std::int64_t count = std::ssize(rows);
  if (count < 4L * kFewestRecentRows || !level_of(plain, rows, objective).defined()) return;
  Tensor best = plain;
  Rows recent;
  for (const int divisor : {4, 8, 16}) {
    const std::int64_t window = std::max<std::int64_t>(count / divisor, kFewestRecentRows);
    const Tensor moved = plain.clone();
    for (int span = 1; span < kSpans; ++span) {
      const std::int64_t from = start_of(span * count / kSpans),
                         to = start_of((span + 1) * count / kSpans);
      if (from < kFewestRecentRows) continue;
      const std::int64_t back = start_of(std::max<std::int64_t>(from - window, 0));
      moved.slice(0, from, to) +=
          level_of(plain.slice(0, back, from), slice(back, from), objective);
    }
    if (objective.mean(moved, rows) >= objective.mean(best, rows)) continue;
    best = moved;
    recent = slice(start_of(count - window), count);
  }
  if (validation.referee->prefers(kFollowLevel, validation.data().inputs[forecast.column].name,
                                  objective.losses(plain, rows), objective.losses(best, rows))) {
    std::ranges::sort(forecast.recent = recent);
  }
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
  trials.reserve(candidates.size() + 1);
  for (const Candidate& own : candidates)
    trials.push_back({for_forecast(own), forward, "later dates", nullptr, false});
  trials.push_back(
      {straight_candidate(whole.objective->task(), true), forward, "straight", nullptr, false});
  train_trials("Holding out the latest period", each_of(trials));
  std::erase_if(trials, [](const Trial& trial) { return !trial.validated(); });
  if (trials.empty()) return {};
  const Mixture mixture = finished_mixture(trials, static_cast<int>(candidates.size()));
  Forecast forecast{column, fold.held, mixture.held[0], mixture.model};
  find_recent_rows(forecast, forward);
  return forecast;
}

Forecast forward_forecast(const Validated& validated, const Validation& validation, int column) {
  Forecast forecast{column, validation.folds[0]->held, validated.held[0]};
  find_recent_rows(forecast, validation);
  return forecast;
}

ModulePtr following_level(const ModulePtr& model, const Forecast& forecast,
                          const Objective& objective, const Rows& rows) {
  Rows recent;
  std::ranges::set_intersection(forecast.recent, rows, std::back_inserter(recent));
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
