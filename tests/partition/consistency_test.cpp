#include "nn/tensors.h"
#include "support/support.h"

namespace architope::test {
namespace {

TEST(ZeroPart, IsExactlyZeroWhereATrainedSigmoidNetworkIsNot) {
  // A bump on x >= 0 that takes both signs, so that no floor at 0 hides the difference.
  const Tensor x = at::linspace(-1, 1, 600, at::kDouble).unsqueeze(1), quiet = x.lt(0);
  const Tensor y = at::where(quiet, 0.0, (6 * x).sin());
  Options options = brief_options("x@0");
  options.zero = {"x < 0"};
  options.space = {{"rate", 0.03}, {"height", 30}, {"epochs", 150}, {"batch", 32}};
  options.models = {{{"name", "plain"}}, {{"name", "tope"}, {"partitioned", true}}};
  const auto models =
      compare({.columns = {{{"x"}, to_vector<double>(x)}, {{"y"}, to_vector<double>(y)}}}, options);
  const Tensor plain = models[0].model.predict(x).values, tope = models[1].model.predict(x).values;
  for (const ComparedModel& model : models) ASSERT_GT(model.test.r2, 0.8) << model.name;
  EXPECT_TRUE(tope.masked_select(quiet).eq(0).all().item<bool>());
  EXPECT_GT(plain.masked_select(quiet).ne(0).sum().item<int>(), 295);
  EXPECT_GT(plain.masked_select(quiet).abs().max().item<double>(), 1e-3);
}

TEST(Norms, FollowTheirFormulas) {
  // Errors of length 5 and 1 in the first part, none in the second, and 4 in the third.
  const Tensor actual = uniform({4, 2}, 1, 1).to(at::kDouble), part = to_indices({0, 2, 0, 1});
  const Tensor predicted = actual + to_tensor<double>({3, -4, 0, 4, -1, 0, 0, 0}).view({4, 2});
  const auto local = [](double e1, double e3) { return e1 / (1 + e1) / 2 + e3 / (1 + e3) / 8; };
  const Norms one = measure_norms(predicted, actual, part, 4);
  EXPECT_NEAR(one.composite, 6.0 / 4, 1e-12);
  EXPECT_NEAR(one.local, local(6.0 / 4, 4.0 / 4), 1e-12);
  const Norms two = measure_norms(predicted, actual, part, 4, 2);
  EXPECT_NEAR(two.composite, std::sqrt(26.0 / 4), 1e-12);
  EXPECT_NEAR(two.local, local(26.0 / 4, 16.0 / 4), 1e-12);
}

TEST(Norms, EvaluateCountsAPartByItsMassAndNamesTheWorstApart) {
  Options options = brief_options("x@0");
  options.zero = {"x < 0", "x >= 0"};
  options.space = {{"rate", 0.01}, {"height", 2}, {"epochs", 1}};
  options.models = Json::array({{{"name", "zero"}, {"partitioned", true}}});
  // Against a model that is 0 everywhere: an error of 1 on nine rows in ten, and of 3 on the rest.
  const Tensor x = at::arange(100, at::kDouble) - 89.5;
  const Table table{.columns = {{{"x"}, to_vector<double>(x)},
                                {{"y"}, to_vector<double>(at::where(x < 0, 1.0, 3.0))}}};
  const Json scores = evaluate(compare(table, options)[0].model, table);
  EXPECT_NEAR(scores["composite_norm"], 0.9, 1e-12);
  EXPECT_NEAR(scores["local_metric"], 0.9 / 1.9 / 2 + 0.3 / 1.3 / 4, 1e-12);
  EXPECT_EQ(scores["worst_part_mae"], 3);
  EXPECT_EQ(scores["worst_part"], "x >= 0");
}

}  // namespace
}  // namespace architope::test
