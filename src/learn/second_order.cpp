#include "architope/nn.h"
#include "base/random.h"
#include "base/threads.h"
#include "learn/learners.h"
#include "learn/targets.h"

namespace architope {
namespace {

constexpr double kMostWeights = 300;

/// One hidden layer for one target. Its weights are one vector: [inputs + 1, height] with the
/// biases last, then the output's weights and bias.
class SmallNetwork {
 public:
  /// `x` ends in a column of ones, and `roots` are those of the rows' weights.
  SmallNetwork(Tensor x, Tensor y, const Tensor& roots, int height, bool robust, std::uint64_t seed)
      : x_(std::move(x)),
        y_(std::move(y)),
        given_roots_(roots),
        roots_(roots),
        height_(height),
        robust_(robust) {
    const std::int64_t inputs = x_.size(1);
    weights_ = at::cat({uniform({inputs * height}, 1.5 / std::sqrt(inputs), seed),
                        uniform({height + 1}, 0.3, derive_seed(seed, 0))})
                   .to(at::kDouble);
    jacobian_ = at::empty({x_.size(0), weights_.size(0)}, at::kDouble);
  }

  void step() {
    constexpr double kMostDamping = 1e9;
    if (damping_ > kMostDamping) return;
    const Tensor units = x_.mm(hidden()).tanh(), errors = units.mv(output()) + weights_[-1] - y_;
    if (robust_ && steps_ >= 4) {
      // Past a few times the usual error, a row pulls with a constant force, as under MAE.
      const Tensor usual = 3 * errors.abs().median() + 1e-12;
      roots_ = given_roots_ * ((errors / usual).square() + 1).rsqrt().sqrt();
    }
    const Tensor roots = roots_.unsqueeze(1);
    jacobian_.select(1, -1).copy_(roots_);
    Tensor by_hidden = jacobian_.slice(1, 0, -height_ - 1).unflatten(1, {-1, height_});
    at::mul_out(by_hidden, x_.unsqueeze(2), ((1 - units * units) * output() * roots).unsqueeze(1));
    jacobian_.slice(1, -height_ - 1, -1).copy_(units * roots);
    const Tensor residuals = errors * roots_, gram = gram_of(jacobian_);
    ++steps_;
    // From the first step on, the rule would take all that is not yet learned for noise.
    if (steps_ % 5 == 0 && steps_ >= 10) update_penalty(gram, residuals);
    const Tensor gradient = jacobian_.t().mv(residuals) + penalty_ * weights_;
    const double before = loss(weights_, residuals);
    for (; damping_ <= kMostDamping; damping_ *= 4) {
      const Tensor moved = weights_ - solve_with_ridge(gram, penalty_ + damping_, gradient);
      if (!(loss(moved, residuals_at(moved)) < before)) continue;
      weights_ = moved;
      damping_ = std::max(damping_ / 3, 1e-12);
      return;
    }
  }

  [[nodiscard]] ModulePtr module() const {
    const auto own = [](const Tensor& values) { return values.to(at::kFloat).contiguous(); };
    return std::make_shared<Dense>(
        std::vector{own(hidden().slice(0, 0, -1)), own(hidden()[-1]), own(output().unsqueeze(1)),
                    own(weights_.slice(0, -1))},
        Activation::tanh);
  }

 private:
  [[nodiscard]] Tensor hidden(const Tensor& weights) const {
    return weights.slice(0, 0, -height_ - 1).view({-1, height_});
  }
  [[nodiscard]] Tensor hidden() const { return hidden(weights_); }
  [[nodiscard]] Tensor output() const { return weights_.slice(0, -height_ - 1, -1); }

  [[nodiscard]] Tensor residuals_at(const Tensor& weights) const {
    return (x_.mm(hidden(weights)).tanh().mv(weights.slice(0, -height_ - 1, -1)) + weights[-1] -
            y_) *
           roots_;
  }
  [[nodiscard]] double loss(const Tensor& weights, const Tensor& residuals) const {
    return (residuals.dot(residuals) + penalty_ * weights.dot(weights)).item<double>();
  }

  /// The noise's variance over the weights', each per degree of freedom.
  void update_penalty(const Tensor& gram, const Tensor& residuals) {
    const Tensor root = at::linalg_solve_triangular(factor_with_ridge(gram, penalty_),
                                                    at::eye(gram.size(0), gram.options()), false);
    const double used =
        static_cast<double>(gram.size(0)) - penalty_ * root.square().sum().item<double>();
    const double ratio = (residuals.dot(residuals) / weights_.dot(weights_)).item<double>();
    const double wanted = ratio * used / std::max(1.0, static_cast<double>(y_.size(0)) - used);
    if (wanted > 0) penalty_ = std::clamp(wanted, 1e-9, 1e4);
  }

  Tensor x_, y_, given_roots_, roots_, weights_, jacobian_;
  int height_, steps_ = 0;
  bool robust_;
  double damping_ = 10, penalty_ = 0.1;
};

struct SecondOrderSettings {
  Recipe recipe;
  int height = 12;
  bool robust = false;  ///< Whether large errors weigh less than their squares.
};

SecondOrderSettings read_second_order_settings(const Json& json, const std::string& path) {
  Fields fields(json, path);
  SecondOrderSettings own;
  fields.read("height", own.height, 1, 256);
  fields.read("linear", own.recipe.linear);
  fields.read("logs", own.recipe.logs);
  fields.read("robust", own.robust);
  read_power(fields, own.recipe);
  return own;
}

class SecondOrderLearning final : public Learning {
 public:
  explicit SecondOrderLearning(const Lesson& lesson) {
    if (!lesson.candidate.loss->traits().residual) {
      throw UsageError(
          R"(The family "second-order" needs a loss that predicts the target directly.)");
    }
    auto [recipe, height, robust] = read_second_order_settings(lesson.candidate.settings, "");
    recipe.columns = lesson.candidate.columns;
    recipe.embedding = 0;
    scale_ = fit_target_scale(lesson, recipe);
    features_ = fit_features(recipe, lesson.data, lesson.rows, lesson.seed).module;
    const Tensor ones = at::ones({std::ssize(lesson.rows)}, at::kDouble);
    const Tensor x =
        at::cat({forward_rows(*features_, lesson.data.x, lesson.rows), ones.unsqueeze(1)}, 1);
    const Tensor y = scale_.scaled(lesson.data, lesson.rows).to(at::kDouble);
    const auto weights = weights_at(lesson.data, lesson.rows);
    const Tensor roots = weights.empty() ? ones : to_tensor(weights).to(at::kDouble).sqrt();
    height = std::clamp<int>(kMostWeights / (x.size(1) + 1), 1, height);
    for (int k = 0; k < scale_.width; ++k)
      networks_.emplace_back(x, y.select(1, k), roots, height, robust, derive_seed(lesson.seed, k));
  }

  Checkpoint run_to(int epoch) override {
    std::vector<ModulePtr> modules;
    for (SmallNetwork& network : networks_) {
      for (int step = steps_; step < epoch; ++step) {
        check_cancelled();
        network.step();
      }
      modules.push_back(network.module());
    }
    steps_ = epoch;
    return {chain({features_, concatenate(modules), scale_.unscaler}), {}, epoch};
  }

 private:
  TargetScale scale_;
  ModulePtr features_;
  std::vector<SmallNetwork> networks_;
  int steps_ = 0;
};

struct SecondOrderLearner final : Learner {
  [[nodiscard]] std::unique_ptr<Learning> begin(const Lesson& lesson) const override {
    return std::make_unique<SecondOrderLearning>(lesson);
  }
  [[nodiscard]] Json defaults() const override { return checked(Json::object(), ""); }
  [[nodiscard]] Json checked(const Json& settings, const std::string& path) const override {
    const auto [recipe, height, robust] = read_second_order_settings(settings, path);
    return {{"height", height},
            {"linear", recipe.linear},
            {"logs", recipe.logs},
            {"robust", robust},
            {"power", recipe.power}};
  }
  [[nodiscard]] Json space(std::size_t /*rows*/) const override {
    return {{"height", {6, 12, 24}}, {"epochs", 150}};
  }
  [[nodiscard]] double cost(const Candidate& candidate, std::size_t rows,
                            int columns) const override {
    // It fits means, which would put several quantiles in one place.
    if (!candidate.loss->traits().residual || candidate.loss->width(1) > 1) return INFINITY;
    const double weights = std::max(
        2.0 * columns, std::min(kMostWeights, candidate.settings.at("height").get<double>() *
                                                  (1.5 * columns + 2)));
    return 1e-9 * (1e5 + rows * weights * (3 + weights / 80) + std::pow(weights, 3) / 15);
  }
  [[nodiscard]] std::string journal_key() const override { return "built in"; }
};

}  // namespace

std::shared_ptr<const Learner> second_order_learner() {
  return std::make_shared<SecondOrderLearner>();
}

}  // namespace architope
