#include "ensemble/portfolio.h"

#include "features/calendar.h"

namespace architope {
namespace {

constexpr std::size_t kMostMoments = 6;

/// Where the law is a plain sum or a trend, every bend that a network could learn is an error.
const Json kLinear = {{"linear", true}, {"bins", 0},    {"waves", 0},       {"depth", 0},
                      {"power", 1},     {"rate", 0.05}, {"weight-decay", 0}};

NetworkSettings usual_network(std::size_t rows) {
  const auto epochs = std::lround(2700 / std::sqrt(static_cast<double>(rows)));
  return {.shape = {{"height", 128}, {"depth", 2}, {"activation", "relu"}, {"start", "scaled"}},
          .training = {.rate = 0.01,
                       .beta2 = 0.95,
                       .weight_decay = 0.5,
                       .batch = batch_for(rows),
                       .epochs = std::clamp<int>(epochs, 4, rows < 300 ? 100 : 40),
                       .schedule = Training::Schedule::linear}};
}

}  // namespace

Portfolio::Portfolio(const Dataset& data, const Rows& rows, const TaskPtr& loss,
                     const EffortPlan& effort, bool forward)
    : effort_(effort), rows_(rows.size()), loss_(loss), first_(usual_network(rows.size())) {
  const Rows sample = sample_rows(rows, 2000, 0);
  // A median or a quantile survives a rising transform of the target; a mean does not.
  skewed_ = loss->traits().level.has_value();
  for (int k = 0; k < data.y.size(1); ++k) {
    skewed_ &= Distribution(column_at(data.y, k, sample)).skewness() > 0.5;
  }
  for (int j = 0; j < data.inputs.size(); ++j) {
    const Input& input = data.inputs[j];
    has_long_labels_ |= input.levels.size() > 8;
    has_trend_ |= input.kind == ColumnKind::date;
    if (input.kind != ColumnKind::number) continue;
    const std::size_t distinct = Distribution(column_at(data.x, j, sample)).counts().size();
    has_codes_ |= distinct > 2 && distinct <= 32;
  }
  Recipe& recipe = first_.recipe;
  const auto size = static_cast<double>(rows_);
  recipe.bins = rows_ < 300 ? 0 : data.inputs.size() > 32 ? 4 : 8;
  recipe.power = skewed_ ? 0.5 : 1;
  // The shortest waves span a few tens of rows.
  recipe.place_frequency = std::round(std::sqrt(size));
  recipe.time_frequency = has_trend_ && !forward ? std::round(size / 10) : 0;
  if (recipe.time_frequency > 0 || !places_of(data.inputs).empty()) recipe.waves = 32;
  const std::vector<int> moments = moments_of(data.inputs);
  for (std::size_t i = 1; i < std::min(moments.size(), kMostMoments) && !forward; ++i) {
    other_moments_.push_back(data.inputs[moments[i]].name);
  }
  has_trend_ &= forward;
  int& epochs = first_.training.epochs;
  epochs = static_cast<int>(std::ceil(epochs * effort.length));
}

int Portfolio::finalists() const { return effort_.finalists * (rows_ < 4000 ? 2 : 1); }

std::vector<Move> Portfolio::moves(int round, const Candidate& best) const {
  if (round == 0) return feature_moves();
  return round % 3 == 2 ? growth_moves(best) : training_moves(best);
}

std::vector<Move> Portfolio::feature_moves() const {
  const Recipe& recipe = first_.recipe;
  std::vector<Move> moves = {{"bins", {{"bins", 0}, {"weight-decay", 0.2}}}, {"bins", kLinear}};
  if (rows_ >= 2000) moves.push_back({"bins", {{"bins", 4 * recipe.bins}}});
  if (rows_ < 1000)
    moves.push_back({"bins", {{"bins", 0}, {"depth", 0}, {"rate", 0.05}, {"weight-decay", 0.02}}});
  if (recipe.waves > 0) moves.push_back({"waves", {{"waves", 0}}});
  for (const std::string& name : other_moments_) moves.push_back({"waves", {{"moment", name}}});
  if (has_trend_) moves.push_back({"trend", {{"trend", false}}});
  if (!effort_.explores) return moves;
  if (skewed_) moves.insert(moves.end(), {{"power", {{"power", 0}}}, {"power", {{"power", 1}}}});
  if (has_codes_) moves.push_back({"codes", {{"codes", true}}});
  if (has_long_labels_) moves.push_back({"means", {{"means", true}}});
  return moves;
}

std::vector<Move> Portfolio::training_moves(const Candidate& candidate) const {
  const NetworkSettings best = network_settings(candidate);
  const Training& training = best.training;
  const double decay = training.weight_decay;
  const int epochs = training.epochs, bins = best.recipe.bins;
  std::vector<Move> moves = {
      {"decay", {{"weight-decay", decay / 4}, {"rate", training.rate / 2}}},
      {"decay", {{"weight-decay", std::min(decay * 2.5, 5.0)}}},
      {"dropout", {{"dropout", best.shape.value("dropout", 0.0) > 0 ? 0.3 : 0.15}}},
      {"length", {{"epochs", (epochs + 2) / 3}}}};
  if (epochs <= 3 * first_.training.epochs)
    moves.push_back({"length", {{"epochs", epochs * 5 / 2}}});
  if (bins > first_.recipe.bins && bins < 64) moves.push_back({"bins", {{"bins", 3 * bins}}});
  if (candidate.loss->name() == "mae") moves.push_back({"loss", {{"loss", "huber:0.2"}}});
  if (bins == 0 && best.recipe.waves == 0) {
    moves.push_back({"decay",
                     {{"activation", "silu"},
                      {"depth", 3},
                      {"height", 64},
                      {"weight-decay", 0.03},
                      {"epochs", std::min(epochs, first_.training.epochs) * 3}}});
  }
  return moves;
}

std::vector<Move> Portfolio::growth_moves(const Candidate& candidate) const {
  const NetworkSettings best = network_settings(candidate);
  const int height = best.shape["height"], epochs = best.training.epochs;
  // Where neither longer training nor waves have paid, noise is the limit and size will not pay.
  if (epochs <= first_.training.epochs && best.recipe.waves == 0) return {};
  std::vector<Move> moves;
  if (height < 512) {
    moves.push_back(
        {"size", {{"height", 2 * height}, {"waves", std::min(2 * best.recipe.waves, 64)}}});
  }
  if (epochs > first_.training.epochs) moves.push_back({"size", {{"epochs", 2 * epochs}}});
  return moves;
}

Candidate smooth_candidate(const TaskPtr& loss, std::size_t rows) {
  NetworkSettings network = usual_network(rows);
  network.shape.update({{"height", 48}, {"activation", "silu"}});
  Training& training = network.training;
  training.weight_decay = 0.02;
  training.batch = std::min(training.batch, rows > 100'000 ? 256 : 64);
  training.epochs = std::clamp<int>(8000 / std::sqrt(static_cast<double>(rows)), 4, 300);
  return network_candidate(network, loss);
}

Candidate resized(const Candidate& candidate, std::size_t from, std::size_t to) {
  return learner_of(candidate).resized(candidate, from, to);
}

Candidate for_part(const Candidate& candidate, std::size_t from, std::size_t to) {
  Candidate own = resized(candidate, from, to);
  own.epochs = std::min(own.epochs, candidate.epochs);
  return own;
}

Candidate as_linear(const Candidate& candidate) { return read_candidate(kLinear, "", candidate); }

Candidate for_forecast(const Candidate& candidate) {
  return where_known({{"time-frequency", 0}}, candidate);
}

}  // namespace architope
