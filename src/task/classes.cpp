#include "task/built_in.h"
#include "task/curves.h"
#include "task/objective.h"

namespace architope {
namespace {

/// A score for each class. That of the first of two is 0.
Tensor logits_of(const Tensor& scores, bool two) {
  return two ? at::cat({at::zeros_like(scores), scores}, 1) : scores;
}

/// The likeliest class, and then the probability of each.
struct Probabilities : Module {
  explicit Probabilities(State state) : Module("probabilities", std::move(state)) {}
  Tensor forward(const Tensor& x) override {
    const Tensor logits = logits_of(x, two), best = logits.argmax(1, true);
    const Tensor odds = (logits - logits.gather(1, best)).exp();
    return at::cat({best.to(at::kDouble), odds / odds.sum(1, true)}, 1);
  }
  bool two = settings().at("two");
};

const bool kProbabilitiesRegistered = register_kind<Probabilities>("probabilities");

/// [rows, 1]: the probability that `outputs` give to each row's class in `indices`.
Tensor probability_of(const Tensor& outputs, const Tensor& indices) {
  return outputs.gather(1, indices.to(at::kLong) + 1);
}

struct Classes final : Task {
  explicit Classes(std::vector<std::string> labels) : names(std::move(labels)) {
    TORCH_CHECK(names.size() >= 2, "the loss log needs two classes or more");
  }

  [[nodiscard]] int count() const { return static_cast<int>(names.size()); }
  [[nodiscard]] bool two() const { return count() == 2; }

  [[nodiscard]] std::string name() const override { return kLogLoss; }
  [[nodiscard]] std::vector<std::string> classes() const override { return names; }
  [[nodiscard]] int width(int /*targets*/) const override { return two() ? 1 : count(); }
  [[nodiscard]] ModulePtr link() const override {
    return std::make_shared<Probabilities>(State{{{"two", two()}}});
  }
  [[nodiscard]] std::vector<std::string> further_outputs() const override {
    std::vector<std::string> outputs = names;
    for (std::string& name : outputs) name.insert(0, "probability_");
    return outputs;
  }

  [[nodiscard]] Tensor losses(const Tensor& scores, const Tensor& y) const override {
    if (two()) return at::softplus(scores * (1 - 2 * y)).squeeze(1);
    return -scores.log_softmax(1).gather(1, y.to(at::kLong)).squeeze(1);
  }
  void slopes(const float* y, int rows, int /*targets*/, float* scores) const override {
    for (int r = 0; r < rows && two(); ++r)
      scores[r] = 1 / (1 + std::exp(-std::clamp(scores[r], -kFar, kFar))) - y[r];
    for (int r = 0; r < rows && !two(); ++r) {
      const std::span<float> row(scores + r * count(), count());
      const float top = std::ranges::max(row);
      float total = 0;
      for (float& score : row) total += score = std::exp(std::max(score - top, -kFar));
      for (float& score : row) score /= total;
      row[static_cast<int>(y[r])] -= 1;
    }
  }
  /// A slope is p or p - 1, and either way the curvature is p (1 - p).
  void curvatures(const float* /*y*/, int rows, int targets, const float* /*scores*/,
                  const float* first, float* second) const override {
    std::transform(first, first + rows * width(targets), second,
                   [](float slope) { return std::abs(slope) * (1 - std::abs(slope)); });
  }

  /// Scales each class until it is expected about as often as it occurs. Half a row more of each
  /// keeps that finite.
  [[nodiscard]] Tensor best_shift(const Scored& rows) const override {
    const double half = 0.5 / static_cast<double>(rows.y.size(0));
    const Tensor logits = logits_of(rows.scores, two());
    const Tensor shares =
        weighted_means(rows.y.eq(at::arange(count())).to(at::kDouble), rows.weights);
    Tensor shift = at::zeros_like(shares);
    for (int round = 0; round < 4; ++round)
      shift +=
          ((shares + half) / (weighted_means((logits + shift).softmax(1), rows.weights) + half))
              .log();
    return two() ? shift.diff() : shift;
  }

  /// Sharpens or softens the probabilities, as far as the held-out rows prove that to be needed.
  [[nodiscard]] ModulePtr calibration(const Scored& held,
                                      const std::function<Scored()>& /*trained*/,
                                      double /*gained*/) const override {
    constexpr double kStep = 0.04, kUsualDoubt = 0.1;  // Of the factor's logarithm.
    const auto moved = [&](int steps) {
      const double factor = std::exp(kStep * steps);
      return moved_scores(factor, best_shift({held.scores * factor, held.y, held.weights}));
    };
    const auto cost = [&](int steps) {
      const Tensor each = losses(moved(steps)->forward(held.scores), held.y).unsqueeze(1);
      return weighted_means(each, held.weights).item<double>() * static_cast<double>(each.size(0)) +
             std::pow(kStep * steps / kUsualDoubt, 2) / 2;
    };
    int best = 0;
    double lowest = cost(0);
    for (const int stride : {-32, -16, 8, -8, 4, -4, 2, -2, 1, -1}) {
      const double own = cost(best + stride);
      if (own < lowest) best += stride;
      lowest = std::min(lowest, own);
    }
    return moved(best);
  }

  [[nodiscard]] std::map<std::string, Tensor> metrics(const Tensor& outputs,
                                                      const Tensor& y) const override {
    return {{"log_loss", misses(outputs, y).squeeze(1)},
            {"accuracy", outputs.select(1, 0).eq(y.select(1, 0))}};
  }
  [[nodiscard]] Metrics measure(const Tensor& outputs, const Tensor& y,
                                const std::vector<float>& weights) const override {
    Metrics all{NAN, NAN, NAN, NAN, NAN, NAN, y.size(0)};
    all.own = Task::measure(outputs, y, weights).own;
    const auto actual = to_vector<double>(y);
    std::vector<std::vector<double>> probabilities;
    for (const Tensor& column : outputs.slice(1, 1).unbind(1))
      probabilities.push_back(to_vector<double>(column));
    all.own["auc"] = mean_auc(probabilities, {actual, weights});
    all.confusion =
        confusion_of(to_vector<double>(outputs.select(1, 0)), {actual, weights}, count());
    return all;
  }
  [[nodiscard]] std::string main_metric() const override { return "log_loss"; }
  [[nodiscard]] Tensor explained(const Tensor& outputs, const Tensor& own) const override {
    return two() ? outputs.slice(1, 2, 3) : probability_of(outputs, own.slice(1, 0, 1));
  }

  [[nodiscard]] Tensor misses(const Tensor& outputs, const Tensor& y) const override {
    return -probability_of(outputs, y).log();
  }
  /// The likeliest class is always in, so no set is empty.
  [[nodiscard]] Tensor bounds(const Tensor& outputs, const Tensor& reach) const override {
    const Tensor least =
        at::minimum((-reach.slice(1, 0, 1)).exp(), probability_of(outputs, outputs.slice(1, 0, 1)));
    return outputs.slice(1, 1).ge(least).to(at::kDouble);
  }

  static constexpr float kFar = 30;  ///< Past this, slopes would be too small for fast arithmetic.
  std::vector<std::string> names;
};

}  // namespace

TaskPtr class_task(const std::vector<std::string>& classes) {
  return std::make_shared<Classes>(classes);
}

}  // namespace architope
