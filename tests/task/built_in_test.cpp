#include "support/tables.h"
#include "task/curves.h"
#include "task/objective.h"

namespace architope::test {
namespace {

struct Example {
  TaskPtr task;
  std::vector<double> y;
};

std::vector<Example> examples() {
  const std::vector<double> amounts = {0, 0, 1, 2.5, 7, 0}, positive = {0.2, 1, 1, 2.5, 7, 3};
  return {{make_task("log"), {0, 1, 1, 0, 0, 0}},
          {make_task("log", {"a", "b", "c"}), {0, 1, 2, 2, 0, 2}},
          {make_task("poisson"), amounts},
          {make_task("tweedie:1.3"), amounts},
          {make_task("gamma"), positive},
          {make_task("quantile:0.9,0.1,0.5"), positive}};
}

TEST(BuiltInTasks, SlopesAndCurvaturesAreThoseOfTheLoss) {
  for (const auto& [task, values] : examples()) {
    SCOPED_TRACE(task->name());
    const Tensor y = to_tensor(values).unsqueeze(1).to(at::kFloat),
                 scores = uniform({6, task->width(1)}, 2, 1);
    const Tensor slopes = scores.clone(), expected = scores.clone();
    task->slopes(y.data_ptr<float>(), 6, 1, slopes.data_ptr<float>());
    task->Task::slopes(y.data_ptr<float>(), 6, 1, expected.data_ptr<float>());
    EXPECT_LT(gap(slopes, expected), 1e-4);
    if (task->traits().residual) continue;
    const Tensor own = at::empty_like(scores), differences = at::empty_like(scores);
    task->curvatures(y.data_ptr<float>(), 6, 1, scores.data_ptr<float>(), slopes.data_ptr<float>(),
                     own.data_ptr<float>());
    task->Task::curvatures(y.data_ptr<float>(), 6, 1, scores.data_ptr<float>(),
                           slopes.data_ptr<float>(), differences.data_ptr<float>());
    EXPECT_LT(gap(own / differences, at::ones_like(own)), 0.03);
  }
}

TEST(BuiltInTasks, DeviancesHaveTheirTextbookValues) {
  const Tensor y = to_tensor<double>({4}).view({1, 1}), scores = at::zeros_like(y);  // A mean of 1.
  const auto loss = [&](const char* name, const Tensor& at) {
    return make_task(name)->losses(at, y).item<double>();
  };
  EXPECT_NEAR(loss("poisson", scores), 2 * (4 * std::log(4) - 3), 1e-12);
  EXPECT_NEAR(loss("gamma", scores), 2 * (3 - std::log(4)), 1e-12);
  EXPECT_NEAR(loss("tweedie", scores), 4, 1e-12);
  for (const char* name : {"poisson", "gamma", "tweedie"})
    EXPECT_NEAR(loss(name, y.log()), 0, 1e-12);
}

TEST(BuiltInTasks, TheBestConstantGivesTheSharesOfTheClasses) {
  const TaskPtr task = make_task("log", {"a", "b", "c"});
  const Tensor y = to_tensor<double>({0, 1, 1, 2}).repeat({500}).unsqueeze(1);
  const Tensor outputs = task->link()->forward(best_constant(*task, y, {}).unsqueeze(0));
  EXPECT_LT(gap(outputs[0], to_tensor<double>({1, 0.25, 0.5, 0.25})), 1e-3);
}

TEST(BuiltInTasks, CalibrationSoftensScoresThatAreTooSure) {
  const TaskPtr task = make_task("log");
  const Tensor truth = uniform({20'000, 1}, 3, 1).to(at::kDouble);
  const Tensor y = uniform({20'000, 1}, 0.5, 2).lt(truth.sigmoid() - 0.5).to(at::kDouble),
               scores = 1.4 * truth + 0.5;
  EXPECT_LT(gap(task->calibration({scores, y}, {}, 0)->forward(scores), truth), 0.2);
}

TEST(Curves, AucCountsWeightedPairsAndHalfOfTheTies) {
  const std::vector<double> actual = {0, 0, 1, 1}, second = {0.1, 0.6, 0.6, 0.9};
  EXPECT_DOUBLE_EQ(mean_auc({{}, second}, {actual}), 3.5 / 4);
  const std::vector<float> weights = {1, 3, 1, 1};
  EXPECT_DOUBLE_EQ(mean_auc({{}, second}, {actual, weights}), 6.5 / 8);
  EXPECT_TRUE(std::isnan(mean_auc({{}, second}, {std::vector<double>(4)})));
}

}  // namespace
}  // namespace architope::test
