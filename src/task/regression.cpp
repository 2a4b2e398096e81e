

#include <fmt/format.h>

#include <set>
#include "base/text.h"
#include "task/built_in.h"

namespace architope {
namespace {

/// A loss of the error alone, averaged over the targets. `Own` gives its value as `of`, and its
/// derivative as `slope`.
template <class Own>
struct ResidualTask : Task {
  [[nodiscard]] Tensor losses(const Tensor& scores, const Tensor& y) const override {
    const Tensor each = static_cast<const Own*>(this)->of(scores - y);
    return each.size(1) == 1 ? each.squeeze(1) : each.mean(1);
  }

  void slopes(const float* y, int rows, int targets, float* scores) const override {
    const Own own = *static_cast<const Own*>(this);
    const float share = 1.0F / static_cast<float>(targets);
    for (int i = 0; i < rows * targets; ++i) scores[i] = share * own.slope(scores[i] - y[i]);
  }

 private:
  friend Own;
  ResidualTask() = default;
};

struct Absolute final : ResidualTask<Absolute> {
  Absolute() = default;
  [[nodiscard]] std::string name() const override { return "mae"; }
  [[nodiscard]] Traits traits() const override { return {true, 1, 0.5}; }
  static Tensor of(const Tensor& error) { return error.abs(); }
  // By arithmetic: a branch on the sign of an error is mispredicted every other row.
  static float slope(float error) {
    return std::copysign(static_cast<float>(static_cast<int>(error != 0)), error);
  }
};

struct Squared final : ResidualTask<Squared> {
  Squared() = default;
  [[nodiscard]] std::string name() const override { return "mse"; }
  [[nodiscard]] Traits traits() const override { return {true, 2}; }
  static Tensor of(const Tensor& error) { return error * error; }
  static float slope(float error) { return 2 * error; }
};

/// Quadratic within `delta` of the target, and of slope 1 beyond.
struct Huber final : ResidualTask<Huber> {
  explicit Huber(double width) : delta(width) {}
  [[nodiscard]] std::string name() const override { return fmt::format("huber:{}", delta); }
  [[nodiscard]] Traits traits() const override { return {true, 1}; }
  [[nodiscard]] TaskPtr for_spread(double deviation) const override {
    return std::make_shared<Huber>(delta * deviation);
  }
  [[nodiscard]] Tensor of(const Tensor& error) const {
    return at::smooth_l1_loss(error, at::zeros_like(error), at::Reduction::None, delta);
  }
  [[nodiscard]] float slope(float error) const {
    return error / std::max(std::abs(error), static_cast<float>(delta));
  }
  double delta;
};

struct Pinball final : ResidualTask<Pinball> {
  explicit Pinball(double share) : level(share) {}
  [[nodiscard]] std::string name() const override { return fmt::format("quantile:{}", level); }
  [[nodiscard]] Traits traits() const override { return {true, 1, level}; }
  [[nodiscard]] std::map<std::string, Tensor> metrics(const Tensor& outputs,
                                                      const Tensor& y) const override {
    return {{"pinball", losses(outputs, y)}};
  }
  [[nodiscard]] std::string main_metric() const override { return "pinball"; }
  [[nodiscard]] Tensor of(const Tensor& error) const {
    return at::maximum(error * (1 - level), error * -level);
  }
  [[nodiscard]] float slope(float error) const {
    return std::copysign(0.5F, error) + 0.5F - static_cast<float>(level);
  }
  double level;
};

template <class Own>
TaskPtr with_no_parameter(const std::string& parameter) {
  return parameter.empty() ? std::make_shared<Own>() : nullptr;
}

TaskPtr make_huber(const std::string& parameter) {
  const double delta = parameter.empty() ? 0.5 : to_number(parameter).value_or(0);
  return delta > 0 && delta < 1e6 ? std::make_shared<Huber>(delta) : nullptr;
}

TaskPtr make_quantiles(const std::string& parameter) {
  std::set<double> levels;
  for (const std::string& text : split_at(parameter, ',')) {
    const double level = to_number(text).value_or(0);
    if (!(level > 0 && level < 1) || !levels.insert(level).second) return nullptr;
  }
  if (levels.empty() || levels.size() > kMostLevels) return nullptr;
  return levels.size() == 1 ? std::make_shared<Pinball>(*levels.begin())
                            : quantiles_task({levels.begin(), levels.end()});
}

}  // namespace

std::map<std::string, TaskMaker> regression_tasks() {
  return {{"mae", with_no_parameter<Absolute>},
          {"mse", with_no_parameter<Squared>},
          {"huber", make_huber},
          {"quantile", make_quantiles}};
}

}  // namespace architope
