#include <fmt/format.h>

#include "base/text.h"
#include "task/built_in.h"
#include "task/objective.h"

namespace architope {
namespace {

struct Exponential : Module {
  explicit Exponential(State state = {}) : Module("exponential", std::move(state)) {}
  Tensor forward(const Tensor& x) override { return x.exp(); }
};

struct MovedScores : Module {
  explicit MovedScores(State state) : Module("moved", std::move(state)) {}
  Tensor forward(const Tensor& x) override { return x * factor + tensor("shift"); }
  double factor = settings().at("factor");
};

const bool kDevianceModulesRegistered =
    register_kind<Exponential>("exponential") && register_kind<MovedScores>("moved");

/// The mean of a target whose variance grows as the mean to some `power`: 1 is Poisson's, 2 is
/// gamma's, and between them is Tweedie's.
struct Deviance final : Task {
  explicit Deviance(double of_variance) : power(of_variance) {}

  [[nodiscard]] std::string name() const override {
    return power == 1 ? "poisson" : power == 2 ? "gamma" : fmt::format("tweedie:{}", power);
  }
  [[nodiscard]] Traits traits() const override { return {.logarithmic = true}; }
  [[nodiscard]] const char* refuses(double y) const override {
    if (power == 2) return y > 0 ? nullptr : "above 0";
    return y >= 0 ? nullptr : "0 or more";
  }
  [[nodiscard]] ModulePtr link() const override { return std::make_shared<Exponential>(); }

  [[nodiscard]] Tensor losses(const Tensor& scores, const Tensor& y) const override {
    if (power == 1) return 2 * (at::xlogy(y, y) - y * scores - y + scores.exp()).mean(1);
    if (power == 2) return 2 * (scores - y.log() + y * (-scores).exp() - 1).mean(1);
    const double low = 1 - power, high = 2 - power;
    return 2 * (y.pow(high) / (low * high) - y * (scores * low).exp() / low +
                (scores * high).exp() / high)
                   .mean(1);
  }

  /// The two terms of half the slope: mean^(2 - power), less y mean^(1 - power).
  [[nodiscard]] std::pair<float, float> terms(float score, float y) const {
    score = std::clamp(score, -30.0F, 30.0F);
    const float rising = std::exp(static_cast<float>(2 - power) * score);
    return {rising, y == 0 || power == 1 ? y : y * rising * std::exp(-score)};
  }
  void slopes(const float* y, int rows, int targets, float* scores) const override {
    for (int i = 0; i < rows * targets; ++i) {
      const auto [rising, falling] = terms(scores[i], y[i]);
      scores[i] = 2 * (rising - falling) / static_cast<float>(targets);
    }
  }
  void curvatures(const float* y, int rows, int targets, const float* scores,
                  const float* /*first*/, float* second) const override {
    for (int i = 0; i < rows * targets; ++i) {
      const auto [rising, falling] = terms(scores[i], y[i]);
      second[i] = static_cast<float>(2 * ((2 - power) * rising + (power - 1) * falling) / targets);
    }
  }

  /// Makes the predictions add up to the targets' total, unless that is 0.
  [[nodiscard]] Tensor best_shift(const Scored& rows) const override {
    const Tensor mean = weighted_means(rows.y, rows.weights);
    return at::where(mean > 0, (mean / weighted_means(rows.scores.exp(), rows.weights)).log(), 0.0);
  }
  [[nodiscard]] ModulePtr calibration(const Scored& /*held*/,
                                      const std::function<Scored()>& trained,
                                      double /*gained*/) const override {
    return moved_scores(1, best_shift(trained()));
  }

  [[nodiscard]] std::map<std::string, Tensor> metrics(const Tensor& outputs,
                                                      const Tensor& y) const override {
    return {{"deviance", losses(outputs.log(), y)}};
  }
  [[nodiscard]] std::string main_metric() const override { return "deviance"; }

  double power;
};

}  // namespace

ModulePtr moved_scores(double factor, const Tensor& shift) {
  return std::make_shared<MovedScores>(State{{{"factor", factor}}, {}, {{"shift", shift}}});
}

std::map<std::string, TaskMaker> deviance_tasks() {
  const auto of_power = [](double power) {
    return [power](const std::string& parameter) {
      return parameter.empty() ? std::make_shared<Deviance>(power) : nullptr;
    };
  };
  return {{"poisson", of_power(1)},
          {"gamma", of_power(2)},
          {"tweedie", [](const std::string& text) {
             const double power = text.empty() ? 1.5 : to_number(text).value_or(0);
             return power > 1 && power < 2 ? std::make_shared<Deviance>(power) : nullptr;
           }}};
}

}  // namespace architope
