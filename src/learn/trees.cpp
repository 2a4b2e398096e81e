#include <cfloat>
#include "architope/nn.h"
#include "base/threads.h"
#include "features/bins.h"
#include "learn/directions.h"
#include "learn/learners.h"
#include "learn/lightgbm.h"
#include "learn/targets.h"

namespace architope {
namespace {

struct TreeSettings {
  int leaves = 31, leaf_rows = 10, bins = 255;
  double rate = 0.05, column_share = 1, row_share = 1, penalty = 1;
  bool random_cuts = false, counts = false;
  Recipe recipe;
};

TreeSettings read_tree_settings(const Json& json, const std::string& path) {
  Fields fields(json, path);
  TreeSettings own;
  fields.read("leaves", own.leaves, 2, 1024);
  fields.read("leaf-rows", own.leaf_rows, kPooledRows, 1'000'000);
  fields.read("bins", own.bins, 2, 16'383);
  fields.read("rate", own.rate, 1e-6, 1);
  fields.read("column-share", own.column_share, 0.01, 1);
  fields.read("row-share", own.row_share, 0.01, 1);
  fields.read("penalty", own.penalty, 0, 1e9);
  fields.read("random-cuts", own.random_cuts);
  fields.read("counts", own.counts);
  fields.read("trend", own.recipe.trend);
  read_power(fields, own.recipe);
  return own;
}

Json tree_json(const TreeSettings& own) {
  Json json = {
      {"leaves", own.leaves},     {"leaf-rows", own.leaf_rows},       {"bins", own.bins},
      {"rate", own.rate},         {"column-share", own.column_share}, {"row-share", own.row_share},
      {"penalty", own.penalty},   {"random-cuts", own.random_cuts},   {"trend", own.recipe.trend},
      {"power", own.recipe.power}};
  if (own.counts) json["counts"] = true;
  return json;
}

/// What labels are put in order by: the first target or, where residuals have no meaning, the slope
/// of the loss in each of the first few scores.
Tensor label_order(const TargetScale& scale, const Tensor& y) {
  constexpr int kMostOrders = 8;
  if (scale.loss->traits().residual) return (y - y.mean(0)).slice(1, 0, 1);
  const Tensor slopes = at::zeros({y.size(0), scale.width}, at::kFloat);
  scale.loss->slopes(y.const_data_ptr<float>(), y.size(0), scale.targets, slopes.data_ptr<float>());
  return -slopes.slice(1, 0, kMostOrders);
}

/// A run that has paused starts again from its first tree.
class TreeLearning final : public Learning {
 public:
  explicit TreeLearning(const Lesson& lesson) : weights_(weights_at(lesson.data, lesson.rows)) {
    TreeSettings own = read_tree_settings(lesson.candidate.settings, "");
    own.recipe.columns = lesson.candidate.columns;
    scale_ = fit_target_scale(lesson, own.recipe);
    const Tensor y = scale_.scaled(lesson.data, lesson.rows);
    y_ = to_vector<float>(y);
    bins_ = fit_bins(own.recipe, lesson.data, lesson.rows, label_order(scale_, y), own.bins,
                     own.counts);
    const double least_share = std::min(1.0, 2.0 * own.leaf_rows / std::ssize(lesson.rows));
    const bool can_split =
        std::ranges::any_of(bins_.cuts, [](auto& cuts) { return !cuts.empty(); });
    if (can_split) {
      const std::string directions =
          has_directions(lesson.data.inputs)
              ? fmt::format(" monotone_constraints={}",
                            fmt::join(feature_directions(*bins_.features, lesson.data), ","))
              : "";
      booster_.emplace(
          bins_.bins, scale_.width,
          fmt::format(
              "num_leaves={} min_data_in_leaf={} max_bin={} learning_rate={} feature_fraction={} "
              "bagging_fraction={} bagging_freq=1 lambda_l2={} extra_trees={} seed={}{}",
              own.leaves, own.leaf_rows, own.bins + 2, own.rate, own.column_share,
              std::max(own.row_share, least_share), own.penalty, own.random_cuts,
              lesson.seed % INT32_MAX, directions));
    }
    bins_.bins.reset();
  }

  Checkpoint run_to(int epoch) override {
    for (; booster_ && rounds_ < epoch; ++rounds_) {
      check_cancelled();
      booster_->read_scores(scores_);
      fit_parabolas(*scale_.loss, scores_, y_, scale_.targets, weights_, parabolas_);
      booster_->grow(parabolas_);
    }
    Trees trees = booster_ ? booster_->trees() : Trees{.outputs = scale_.width};
    for (std::size_t i = 0; i < trees.cuts.size(); ++i) {
      float& cut = trees.cuts[i];
      if (std::abs(cut) < FLT_MAX)
        cut = bins_.cuts[trees.features[i]].at(static_cast<std::size_t>(cut));
    }
    while (trees.starts.size() <= trees.outputs) {
      trees.starts.push_back(0);
      trees.values.push_back(0);
    }
    return {chain({bins_.features, forest(trees), scale_.unscaler}), {}, epoch};
  }

 private:
  TargetScale scale_;
  Bins bins_;
  std::vector<float> weights_, y_, scores_;
  Parabolas parabolas_;
  std::optional<Booster> booster_;  ///< Empty if no column can be cut.
  int rounds_ = 0;
};

struct TreeLearner final : Learner {
  [[nodiscard]] std::unique_ptr<Learning> begin(const Lesson& lesson) const override {
    return std::make_unique<TreeLearning>(lesson);
  }
  [[nodiscard]] Json defaults() const override {
    Json json = tree_json({});
    json["counts"] = false;
    return json;
  }
  [[nodiscard]] Json checked(const Json& settings, const std::string& path) const override {
    return tree_json(read_tree_settings(settings, path));
  }
  [[nodiscard]] Json space(std::size_t /*rows*/) const override {
    return {{"leaves", {7, 31, 127}}, {"column-share", {0.5, 1}}, {"epochs", {100, 300, 1000}}};
  }

  /// Each score has its own trees. Each level passes over the rows, and each leaf over the bins.
  [[nodiscard]] double cost(const Candidate& candidate, std::size_t rows,
                            int columns) const override {
    const TreeSettings own = read_tree_settings(candidate.settings, "");
    const auto size = static_cast<double>(rows);
    const double read = std::max(1.0, columns * own.column_share);
    const double leaves = std::min<double>(own.leaves, 2 + size / own.leaf_rows / 2);
    const double bins = std::min<double>(own.bins, size / kPooledRows) / (own.random_cuts ? 2 : 1);
    return 1e-9 * candidate.loss->width(1) *
           (size * (15 + own.row_share * std::log2(leaves) * (2.5 + 0.4 * read)) +
            leaves * (3000 + 3.5 * read * bins));
  }
  [[nodiscard]] bool passes_shorter_runs(const Candidate& /*candidate*/) const override {
    return true;
  }
  [[nodiscard]] bool keeps_directions() const override { return true; }
  [[nodiscard]] bool gains_from_copies() const override { return false; }

  [[nodiscard]] Candidate shortened(const Candidate& candidate, double factor) const override {
    Candidate shorter = Learner::shortened(candidate, factor);
    const double rate = candidate.settings.at("rate");
    shorter.settings["rate"] = std::min(rate * factor, std::max(rate, 0.3));
    return shorter;
  }

  /// On more rows, larger steps keep the work to about their square root.
  [[nodiscard]] Candidate resized(const Candidate& candidate, std::size_t from,
                                  std::size_t to) const override {
    return to > from ? shortened(candidate, std::min(3.0, std::sqrt(1.0 * to / from))) : candidate;
  }

  [[nodiscard]] std::string journal_key() const override { return "built in"; }
};

}  // namespace

std::shared_ptr<const Learner> tree_learner() { return std::make_shared<TreeLearner>(); }

}  // namespace architope
