#include "features/schema.h"
#include "support/tables.h"

namespace architope::test {
namespace {

/// The law rises with `up` and falls with `down` on the whole, with dents that an unconstrained
/// model would learn. Its region and a cut at `free` = 0 change it, and some cells are missing.
Table dented(int rows, int seed, const std::function<double(double)>& observed) {
  Random random(seed);
  const auto number = [&](const char* name) {
    return column_of(name, rows, [&](int) { return random.uniform(-1, 1); });
  };
  Table table{
      .columns = {
          number("up"), number("down"), number("free"),
          column_of("region", rows, [&](int) { return random.below(3); }, ColumnKind::category)}};
  table.columns[3].labels = {"a", "b", "c"};
  table.columns.push_back(column_of("y", rows, [&](int row) {
    const double up = table.columns[0].values[row], down = table.columns[1].values[row],
                 free = table.columns[2].values[row];
    const double slope = table.columns[3].values[row] - 0.5;
    return observed(slope * up + 0.5 * std::sin(7 * up) - down * (1 + std::cos(6 * down)) +
                    (free > 0 ? up * free : 1) + 0.3 * random.normal());
  }));
  for (int row = 0; row < rows; row += 20) table.columns[row / 20 % 3].values[row] = NAN;
  return table;
}

Options shaped(const std::string& effort = "quick") {
  return {.target = {"y"}, .increasing = {"up"}, .decreasing = {"down"}, .effort = effort};
}

/// The largest step against a direction, on lines that run far past the training range.
double worst_fall(const Model& model) {
  const Tensor starts = encode(model.schema, dented(60, 99, std::identity())).clone();
  const Tensor line = at::linspace(-3, 3, 301, at::kDouble).pow(3);
  double worst = 0;
  for (const auto& [name, direction] : {std::pair("up", 1), {"down", -1}}) {
    const Tensor x = starts.repeat_interleave(301, 0);
    x.select(1, input_index(model.schema.inputs, name)).copy_(line.repeat({60}));
    Prediction prediction = model.predict(x);
    prediction.further.erase("probability_0");
    prediction.further["prediction"] = prediction.values;
    for (const auto& [output, values] : prediction.further)
      worst = std::max(worst, (values.reshape({60, 301}).diff() * -direction).max().item<double>());
  }
  return worst;
}

constexpr double kRounding = 1e-5;

TEST(Directions, AModelWithoutThemDoesFall) {
  EXPECT_GT(worst_fall(fit(dented(1500, 1, std::identity()), brief_options())), 0.01);
}

TEST(Directions, HoldUnderEveryLoss) {
  const std::map<std::string, std::function<double(double)>> losses = {
      {"mae", [](double y) { return std::exp(y); }},
      {"mse", std::identity()},
      {"log", [](double y) { return y > 0.5; }},
      {"poisson", [](double y) { return std::floor(std::exp(y / 2)); }},
      {"quantile:0.1,0.5,0.9", std::identity()}};
  for (int seed = 1; const auto& [loss, observed] : losses) {
    Options options = shaped();
    options.loss = loss;
    EXPECT_LT(
        worst_fall(model_from_bytes(model_to_bytes(fit(dented(1500, seed++, observed), options)))),
        kRounding)
        << loss;
  }
}

TEST(Directions, HoldInEachLearnerAndEngine) {
  for (
      const char* settings :
      {R"([{"depth": 3, "activation": "silu", "grid": 16, "codes": true, "means": true, "linear-path": true}])",
       R"([{"family": "trees", "leaves": 200, "leaf-rows": 3, "penalty": 0, "pairs": 4}])",
       R"([{"family": "linear", "bins": 16, "linear": false, "epochs": 6}])"}) {
    for (const char* engine : {"fused", "libtorch"}) {
      Options options = shaped();
      options.candidates = Json::parse(settings);
      options.engine = engine;
      const Model model = fit(dented(1200, 1, std::identity()), options);
      EXPECT_LT(worst_fall(model), kRounding) << settings << engine;
      EXPECT_GT(model.record.error->all.r2, 0.4) << settings << engine;
    }
  }
}

TEST(Directions, HoldAcrossPartsAndWithNeighbours) {
  for (const char* partition : {"auto", "region", "up@0", "kmeans3:down+free"}) {
    Options options = shaped(partition == std::string("auto") ? "standard" : "quick");
    options.partition = partition;
    options.neighbours = true;
    EXPECT_LT(worst_fall(fit(dented(2000, 2, std::identity()), options)), kRounding) << partition;
  }
}

TEST(Directions, HoldAfterRetraining) {
  const Folder folder;
  Options options = shaped();
  options.partition = "region";
  options.out = folder / "old";
  const Model old = fit(dented(1500, 1, std::identity()), options);
  const Table reversed = dented(1500, 2, [](double y) { return 5 - y; });
  const Refit result = refit(old, reversed, {.part = {"b"}});
  ASSERT_TRUE(result.parts[0].replaced);
  EXPECT_LT(worst_fall(result.model), kRounding);
  EXPECT_LT(worst_fall(fit(reversed, {.like = options.out})), kRounding);
}

TEST(Directions, WhatCannotBePromisedIsRefused) {
  const auto refused = [](const Options& options) {
    return refusal<UsageError>([&] {
      fit(dented(300, 1, [](double y) { return std::clamp(std::round(y), 0.0, 2.0); }), options);
    });
  };
  EXPECT_THAT(refused({.target = {"y"}, .increasing = {"region"}}), HasSubstr("plain numbers"));
  EXPECT_THAT(refused({.target = {"y"}, .increasing = {"up"}, .decreasing = {"up"}}),
              HasSubstr("twice"));
  EXPECT_THAT(refused({.target = {"y"}, .loss = "log", .increasing = {"up"}}),
              HasSubstr("two classes"));
  Options options = shaped();
  options.candidates = Json::parse(R"([{"family": "second-order"}])");
  EXPECT_THAT(refused(options), HasSubstr("cannot promise"));
}

}  // namespace
}  // namespace architope::test
