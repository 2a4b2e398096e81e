#include "architope/learner.h"
#include "support/tables.h"

// A learner that is no network, added with the public headers alone.
namespace architope::test {
namespace {

/// A value for each of some equal steps of the first column, which lies in [0, 1].
struct Staircase : Module {
  explicit Staircase(State state) : Module("staircase", std::move(state)) {}
  static Tensor step_of(const Tensor& x, std::int64_t steps) {
    return (x.select(1, 0) * steps).floor().clamp(0, steps - 1).to(at::kLong);
  }
  Tensor forward(const Tensor& x) override {
    const Tensor known = at::where(x.isnan(), at::zeros_like(x), x);
    return tensor("values").index_select(0, step_of(known, settings().at("steps")));
  }
};

struct StaircaseLearner : Learner {
  struct Means : Learning {
    explicit Means(const Lesson& given) : lesson(given) {}
    Checkpoint run_to(int epoch) override {
      const int steps = lesson.candidate.settings.at("steps");
      const Tensor rows = at::tensor(lesson.rows, at::kInt);
      const Tensor step = Staircase::step_of(lesson.data.x.index_select(0, rows), steps);
      const Tensor sums = at::bincount(step, lesson.data.y.index_select(0, rows).squeeze(1), steps);
      const Tensor values = (sums / at::bincount(step, {}, steps).clamp_min(1)).unsqueeze(1);
      return {std::make_shared<Staircase>(State{{{"steps", steps}}, {}, {{"values", values}}}),
              {},
              epoch};
    }
    const Lesson& lesson;
  };
  [[nodiscard]] std::unique_ptr<Learning> begin(const Lesson& lesson) const override {
    return std::make_unique<Means>(lesson);
  }
  [[nodiscard]] Json defaults() const override { return {{"steps", 2}}; }
  [[nodiscard]] Json space(std::size_t /*rows*/) const override { return {{"steps", {3, 16, 50}}}; }
};

const bool kStaircaseRegistered =
    register_kind<Staircase>("staircase") &&
    register_learner("staircase", std::make_shared<StaircaseLearner>());

Table stairs(int seed, double height = 10) {
  const auto law = [&](double x, double noise) {
    return height * std::fmod(7 * std::floor(16 * x), 5) + 0.1 * noise;
  };
  return line_table(1500, law, seed);
}

TEST(OwnLearner, IsRacedAgainstNetworksSavedExportedAndRefitted) {
  Options options{.target = {"y"}, .partition = "x@0.5"};
  options.candidates = Json::parse(R"([{"epochs": 3}, {"family": "staircase", "steps": 5},
                                       {"family": "staircase", "steps": 16}])");
  const Model model = model_from_bytes(model_to_bytes(fit(stairs(1), options)));
  EXPECT_EQ(model.record.members.at(0).settings["steps"], 16);
  EXPECT_LT(mae_of(model, stairs(2)), 0.09);
  EXPECT_THAT(export_to_bytes(model, ExportFormat::onnx), HasSubstr("Floor"));

  const Refit newer = refit(model, stairs(3, 20), {.part = {"x < 0.5"}});
  EXPECT_TRUE(newer.parts[0].replaced);
  EXPECT_LT(evaluate(newer.model, stairs(4, 20))["parts"]["x < 0.5"]["mae"], 0.09);
}

TEST(OwnLearner, IsSearchedByCompareOverItsOwnSpace) {
  Options options{.target = {"y"}};
  options.models = Json::parse(R"([{"name": "m", "space": {"family": "staircase"}}])");
  const ComparedModel result = compare(stairs(1), options).at(0);
  EXPECT_EQ(result.chosen["all"]["steps"], 16);
  EXPECT_LT(result.test.mae, 0.09);
}

TEST(OwnLearner, RefusesTheSettingsOfNetworks) {
  Options options{.target = {"y"}};
  options.candidates = Json::parse(R"([{"family": "staircase", "rate": 0.1}])");
  EXPECT_THAT(refusal<UsageError>([&] { fit(stairs(1), options); }),
              HasSubstr(R"(Unknown key "candidates[0].rate")"));
}

}  // namespace
}  // namespace architope::test
