#include "ensemble/portfolio.h"

#include "ensemble/portfolio_text.h"
#include "features/calendar.h"
#include "learn/network.h"

namespace architope {
namespace {

NetworkSettings plain_network(std::size_t rows) {
  const auto epochs = std::lround(2700 / std::sqrt(static_cast<double>(rows)));
  return {.shape = {{"height", 128}, {"depth", 2}, {"activation", "relu"}, {"start", "scaled"}},
          .training = {.rate = 0.01,
                       .beta2 = 0.95,
                       .weight_decay = 0.5,
                       .batch = batch_for(rows),
                       .epochs = std::clamp<int>(epochs, 4, rows < 300 ? 100 : 40),
                       .schedule = Training::Schedule::linear}};
}

/// What a candidate with these settings starts from.
Candidate base_for(const Json& settings, const TaskPtr& task, std::size_t rows) {
  const Json family = settings.is_object() ? settings.value("family", Json("dense")) : Json();
  const Candidate usual = usual_candidate(task, rows);
  const bool network = !family.is_string() || find_learner(family).for_tuning(usual, rows);
  return network ? usual : Candidate{family, Json::object(), task};
}

/// Of several dates, the one along which the first target changes least. Otherwise empty.
std::string smoothest_date(const Dataset& data, const Rows& rows) {
  const std::vector<int> moments = moments_of(data.inputs);
  if (moments.size() < 2) return {};
  const Tensor y = to_tensor(column_at(data.y, 0, rows));
  const auto roughness = [&](int j) {
    return y.take(to_tensor(column_at(data.x, j, rows)).argsort(/*stable=*/true, 0))
        .diff()
        .abs()
        .sum()
        .item<double>();
  };
  return data.inputs[std::ranges::min(moments, {}, roughness)].name;
}

}  // namespace

const Json& stored_portfolio(const Task& task) {
  static const Json residual = parse_json(kResidualPortfolio),
                    likelihood = parse_json(kLikelihoodPortfolio);
  return task.traits().residual ? residual : likelihood;
}

std::vector<Candidate> suited_candidates(const Json& list, const Dataset& data, const Rows& rows,
                                         const TaskPtr& task, bool forward) {
  const Task::Traits traits = task->traits();
  // A median or a quantile survives a rising transform of the target; a mean does not.
  bool skewed = traits.level.has_value();
  for (int k = 0; k < data.y.size(1); ++k) {
    skewed &= Distribution(column_at(data.y, k, sample_rows(rows, 2000, 0))).skewness() > 0.5;
  }
  const bool waved =
      !places_of(data.inputs).empty() || (!forward && !moments_of(data.inputs).empty());
  const std::string moment = smoothest_date(data, rows);
  std::vector<Candidate> candidates;
  for (Json settings : list) {
    if (!skewed) settings.erase("power");
    // A smoother loss can stand in for the absolute one alone.
    if (traits.level != 0.5 || task->width(1) > 1) settings.erase("loss");
    Candidate own =
        read_candidate(settings, "the portfolio", base_for(settings, task, kPortfolioRows));
    own = resized(own, kPortfolioRows, rows.size());
    if (!waved) own = where_known({{"waves", 0}}, own);
    // Every other candidate treats dates more sparingly, so that the race can tell which pays.
    if (forward && candidates.size() % 2 == 1) own = where_known({{"trend", false}}, own);
    if (!moment.empty() && candidates.size() % 2 == 0) own = where_known({{"moment", moment}}, own);
    candidates.push_back(forward ? for_forecast(own) : own);
  }
  return candidates;
}

std::vector<Candidate> stated_candidates(const Json& list, const TaskPtr& task, std::size_t rows,
                                         bool forward) {
  if (!list.is_array() || list.empty()) {
    throw UsageError("candidates must be a list of one or more objects of settings.");
  }
  std::vector<Candidate> candidates;
  for (const Json& settings : list) {
    const std::string path = fmt::format("candidates[{}]", candidates.size());
    const Candidate base = base_for(settings, task, rows);
    candidates.push_back(
        sample_candidates(settings, path, forward ? for_forecast(base) : base, 1, 0).at(0));
  }
  return candidates;
}

Candidate usual_candidate(const TaskPtr& loss, std::size_t rows) {
  NetworkSettings network = plain_network(rows);
  Recipe& recipe = network.recipe;
  recipe.bins = rows < 300 ? 0 : 8;
  recipe.waves = 32;
  // The shortest waves span a few tens of rows.
  recipe.place_frequency = std::round(std::sqrt(rows));
  recipe.time_frequency = std::min(std::round(static_cast<double>(rows) / 10), 1e6);
  return network_candidate(network, loss);
}

Candidate smooth_candidate(const TaskPtr& loss, std::size_t rows) {
  NetworkSettings network = plain_network(rows);
  network.shape.update({{"height", 48}, {"activation", "silu"}});
  Training& training = network.training;
  training.weight_decay = 0.02;
  training.batch = std::min(training.batch, rows > 100'000 ? 256 : 64);
  training.epochs = std::clamp<int>(8000 / std::sqrt(static_cast<double>(rows)), 4, 300);
  return network_candidate(network, loss);
}

Candidate law_candidate(const TaskPtr& loss, bool skewed, int height, int steps) {
  return read_candidate({{"height", height},
                         {"epochs", steps},
                         {"linear", true},
                         {"logs", true},
                         {"robust", loss->traits().degree < 2},
                         {"power", skewed ? 0 : 1}},
                        "", {"second-order", Json::object(), loss});
}

Candidate straight_candidate(const TaskPtr& loss, bool forward) {
  return read_candidate({{"epochs", 8}, {"caps", !forward}}, "", {"linear", Json::object(), loss});
}

Candidate resized(const Candidate& candidate, std::size_t from, std::size_t to) {
  return learner_of(candidate).resized(candidate, from, to);
}

Candidate for_part(const Candidate& candidate, std::size_t from, std::size_t to) {
  Candidate own = resized(candidate, from, to);
  own.epochs = std::min(own.epochs, candidate.epochs);
  return own;
}

bool fills_in_dates(const Candidate& candidate) {
  const Json& own = candidate.settings;
  return (own.value("waves", 0) > 0 && own.value("time-frequency", 0.0) > 0) ||
         own.value("date-grid", 0) > 0;
}

Candidate for_forecast(const Candidate& candidate) {
  return where_known({{"time-frequency", 0}, {"date-grid", 0}}, candidate);
}

}  // namespace architope
