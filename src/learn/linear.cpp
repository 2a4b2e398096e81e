#include "architope/nn.h"
#include "learn/learners.h"
#include "learn/ridge.h"

namespace architope {
namespace {

struct LinearSettings {
  Recipe recipe{.linear = true};
  double penalty = 1;
};

LinearSettings read_linear_settings(Fields& fields) {
  LinearSettings own;
  read_recipe(fields, own.recipe);
  fields.read("penalty", own.penalty, 0, 1e12);
  return own;
}

Json linear_json(const LinearSettings& own) {
  Json json = own.recipe;
  json.update({{"linear", own.recipe.linear}, {"penalty", own.penalty}});
  return json;
}

/// It is quick, so each call starts afresh.
struct LinearLearning final : Learning {
  explicit LinearLearning(const Lesson& given) : lesson(given) {}
  Checkpoint run_to(int epoch) override {
    Fields fields(lesson.candidate.settings, "");
    const auto [recipe, penalty] = read_linear_settings(fields);
    const TargetScale scale = fit_target_scale(lesson, recipe);
    return {chain({fit_ridge(lesson, recipe, scale, penalty, epoch), scale.unscaler}), {}, epoch};
  }
  const Lesson& lesson;
};

struct LinearLearner final : Learner {
  [[nodiscard]] std::unique_ptr<Learning> begin(const Lesson& lesson) const override {
    return std::make_unique<LinearLearning>(lesson);
  }
  [[nodiscard]] Json defaults() const override {
    const Json none;
    Fields fields(none, "");
    const Json usual = linear_json(read_linear_settings(fields));
    return fields.with_known_keys(usual);
  }
  [[nodiscard]] Json checked(const Json& settings, const std::string& path) const override {
    Fields fields(settings, path);
    return linear_json(read_linear_settings(fields));
  }
  [[nodiscard]] Json space(std::size_t /*rows*/) const override {
    return {{"penalty", {0.1, 1, 10, 100}}, {"epochs", 8}};
  }
  [[nodiscard]] double cost(const Candidate& candidate, std::size_t rows,
                            int columns) const override {
    const double features =
        2.0 * columns + std::min(768, columns * candidate.settings.value("bins", 0));
    return 1e-9 * (rows * features * (3.0 * candidate.loss->width(1) + features / 100) +
                   std::pow(features, 3) / 100);
  }
  [[nodiscard]] bool keeps_directions() const override { return true; }
  [[nodiscard]] bool gains_from_copies() const override { return false; }
  [[nodiscard]] Candidate shortened(const Candidate& candidate, double /*factor*/) const override {
    return candidate;
  }
  [[nodiscard]] std::string journal_key() const override { return "built in"; }
};

}  // namespace

std::shared_ptr<const Learner> linear_learner() { return std::make_shared<LinearLearner>(); }

}  // namespace architope
