#include <fmt/ranges.h>

#include "nn/archive.h"
#include "task/built_in.h"
#include "task/objective.h"

namespace architope {
namespace {

/// The middle one of the scores, and then all of them, rising. So quantiles cannot cross, and
/// sorting them never raises their loss.
struct SortedScores : Module {
  explicit SortedScores(State state) : Module("sorted", std::move(state)) {}
  Tensor forward(const Tensor& x) override {
    const Tensor sorted = std::get<0>(x.sort(1));
    return at::cat({sorted.slice(1, middle, middle + 1), sorted}, 1);
  }
  int middle = whole_numbers(settings().at("middle"));
};

const bool kSortedRegistered = register_kind<SortedScores>("sorted");

struct Quantiles final : Task {
  explicit Quantiles(std::vector<double> rising) : levels(std::move(rising)) {}

  [[nodiscard]] int count() const { return static_cast<int>(levels.size()); }
  [[nodiscard]] int middle() const { return (count() - 1) / 2; }

  [[nodiscard]] std::string name() const override {
    return fmt::format("quantile:{}", fmt::join(levels, ","));
  }
  [[nodiscard]] Traits traits() const override { return {true, 1, levels[middle()]}; }
  [[nodiscard]] int width(int /*targets*/) const override { return count(); }
  [[nodiscard]] ModulePtr link() const override {
    return std::make_shared<SortedScores>(State{{{"middle", middle()}}});
  }
  [[nodiscard]] std::vector<std::string> further_outputs() const override {
    std::vector<std::string> names;
    names.reserve(levels.size());
    for (const double level : levels) names.push_back(fmt::format("quantile_{}", level));
    return names;
  }

  [[nodiscard]] Tensor losses(const Tensor& scores, const Tensor& y) const override {
    const Tensor error = scores - y;
    return (error.relu() - error * to_tensor(levels).to(error.options())).mean(1);
  }
  void slopes(const float* y, int rows, int targets, float* scores) const override {
    const float share = 1.0F / static_cast<float>(count());
    for (int r = 0; r < rows; ++r, y += targets) {
      for (int k = 0; k < count(); ++k, ++scores) {
        const float error = *scores - y[targets > 1 ? k : 0];
        *scores = share * (std::copysign(0.5F, error) + 0.5F - static_cast<float>(levels[k]));
      }
    }
  }

  [[nodiscard]] Tensor best_shift(const Scored& rows) const override {
    const Tensor residuals = rows.y - std::get<0>(rows.scores.sort(1));
    std::vector<Tensor> shifts;
    shifts.reserve(levels.size());
    for (int k = 0; k < count(); ++k)
      shifts.push_back(weighted_quantiles(residuals.narrow(1, k, 1), levels[k], rows.weights));
    return at::cat(shifts);
  }
  /// Quantiles that fit the training rows are too close together for new ones.
  [[nodiscard]] ModulePtr calibration(const Scored& held, const std::function<Scored()>& trained,
                                      double gained) const override {
    return moved_scores(1, best_shift(held).lerp(best_shift(trained()), gained));
  }

  [[nodiscard]] std::map<std::string, Tensor> metrics(const Tensor& outputs,
                                                      const Tensor& y) const override {
    std::map<std::string, Tensor> all = {{"pinball", losses(outputs.slice(1, 1), y)}};
    for (int k = 0; k < count(); ++k)
      all[fmt::format("below_{}", levels[k])] = y.select(1, 0).le(outputs.select(1, k + 1));
    return all;
  }
  [[nodiscard]] std::string main_metric() const override { return "pinball"; }

  std::vector<double> levels;
};

}  // namespace

TaskPtr quantiles_task(const std::vector<double>& levels) {
  return std::make_shared<Quantiles>(levels);
}

}  // namespace architope
