#include "learn/lightgbm.h"
#include "support/tables.h"

namespace architope::test {
namespace {

Model fit_one(const Table& table, const std::string& settings, Options options = {}) {
  options.target = options.target.empty() ? Names{"y"} : options.target;
  options.partition = "none";
  options.effort = "quick";
  options.candidates = Json::array({Json::parse(settings)});
  return fit(table, options);
}

TEST(Trees, AsOurModuleTheyGiveTheScoresThatLightGbmHolds) {
  const Tensor bins = (uniform({500, 4}, 20, 1) + 20).floor();
  const Tensor y =
      at::stack({bins.select(1, 0).sin(), bins.select(1, 1) * bins.select(1, 2) / 400}, 1);
  Booster booster(bins, 2, "num_leaves=40 min_data_in_leaf=5 learning_rate=0.3");
  std::vector<float> scores;
  Parabolas parabolas;
  for (int round = 0; round < 20; ++round) {
    if (round == 7) booster.trees();  // The others are read in a second batch.
    booster.read_scores(scores);
    fit_parabolas(*make_task("mse"), scores, to_vector<float>(y), 2, {}, parabolas);
    booster.grow(parabolas);
  }
  booster.read_scores(scores);
  const Tensor ours = forward_rows(*forest(booster.trees()), bins);
  EXPECT_LT(gap(ours, to_tensor(scores).view({500, 2})), 1e-5);
  EXPECT_LT((ours - y).abs().mean().item<double>(), 0.05);
}

TEST(Learners, TreesAndTheLinearModelAimAtTheCentreOfEachLossAndHeedWeights) {
  Table table = line_table(3000, [](double x, double noise) { return 4 * x + std::exp(noise); });
  Table weighted =
      line_table(900, [](double x, double noise) { return 4 * x + (noise > 0.5 ? 5 : 0); });
  weighted.columns.push_back(
      column_of("w", 900, [&](int row) { return cells(weighted, "y")[row] > 4.5 ? 30 : 1; }));
  const auto offset = [](const Model& model, const Table& rows) {
    return (model.predict(rows).values.squeeze(1) - 4 * to_tensor(rows.columns[0].values))
        .mean()
        .item<double>();
  };
  for (const char* settings : {R"({"family": "trees", "epochs": 300, "leaves": 4})",
                               R"({"family": "linear", "epochs": 12})"}) {
    for (const auto& [loss, centre] :
         {std::pair("mae", 1.0), {"mse", std::exp(0.5)}, {"quantile:0.9", std::exp(1.2816)}}) {
      EXPECT_NEAR(offset(fit_one(table, settings, {.loss = loss}), table), centre, 0.1 * centre)
          << settings << loss;
    }
    EXPECT_NEAR(offset(fit_one(weighted, settings, {.weight = "w"}), weighted), 5, 0.2) << settings;
  }
}

TEST(Trees, LearnWhatAMissingValueStandsFor) {
  Table table = line_table(1000, [](double x, double) { return x > 0.5 ? 10 : 0; });
  for (int row = 0; row < 1000; row += 5) {
    cells(table, "x")[row] = NAN;
    cells(table, "y")[row] = 4;
  }
  const Model model = fit_one(table, R"({"family": "trees", "epochs": 200})", {.loss = "mse"});
  EXPECT_LT(gap(model.predict(to_tensor<double>({0.2, NAN, 0.8}).unsqueeze(1)).values.squeeze(1),
                to_tensor<double>({0, 4, 10})),
            0.05);
}

TEST(Linear, IsExactOnAStraightLawWithManyLabels) {
  Table table = line_table(3000, [](double x, double) { return 7 * x; });
  Column& shop = table.columns.emplace_back(
      column_of("shop", 3000, [](int row) { return row % 150; }, ColumnKind::category));
  for (int label = 0; label < 150; ++label) shop.labels.push_back(fmt::format("s{}", label));
  for (int row = 0; row < 3000; ++row) cells(table, "y")[row] += std::sin(row % 150);
  EXPECT_LT(mae_of(fit_one(table, R"({"family": "linear", "epochs": 8})"), table), 1e-4);
}

TEST(Networks, ALinearPathCarriesALinePastTheData) {
  const Table table = line_table(2000, [](double x, double noise) { return 10 * x + 0.1 * noise; });
  const auto at_two = [&](const char* settings) {
    return fit_one(table, settings)
        .predict(at::full({1, 1}, 2.0, at::kDouble))
        .values.item<double>();
  };
  EXPECT_NEAR(at_two(R"({"linear-path": true})"), 20, 1);
  EXPECT_LT(at_two("{}"), 16);
}

TEST(Networks, AGridLearnsAWiggleThatPlainInputsCannot) {
  const auto law = [](double x, double noise) { return std::sin(150 * x) + 0.1 * noise; };
  const auto error = [&](const char* settings) {
    const Model model = fit_one(line_table(4000, law), settings, {.threads = 1});
    const Table fresh = line_table(1000, law, 2);
    const Tensor uncorrected =
        model.parts.back().base->forward(to_tensor(fresh.columns[0].values).unsqueeze(1));
    return (uncorrected.squeeze(1) - to_tensor(fresh.columns[1].values))
        .abs()
        .mean()
        .item<double>();
  };
  EXPECT_LT(error(R"({"bins": 0, "grid": 256})"), 0.1);
  EXPECT_GT(error(R"({"bins": 0})"), 0.2);
}

}  // namespace
}  // namespace architope::test
