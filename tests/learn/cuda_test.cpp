#include "support/tables.h"

// These run only with a GPU and a CUDA build of LibTorch.
namespace architope::test {
namespace {

struct Cuda : testing::Test {
  void SetUp() override {
    if (!at::detail::getCUDAHooks().hasCUDA()) GTEST_SKIP() << "There is no GPU.";
  }
};

/// A pattern with a date, two categories, some missing cells and a positive target.
Table mixed_table() {
  constexpr int kRows = 900;
  Table table = pattern("oblique", kRows);
  Random random(2);
  table.columns.push_back(
      column_of("day", kRows, [](int row) { return 1.7e9 + 86400.0 * row; }, ColumnKind::date));
  Column& shop = table.columns.emplace_back(
      column_of("shop", kRows, [&](int) { return random.below(40); }, ColumnKind::category));
  for (int i = 0; i < 40; ++i) shop.labels.push_back(fmt::format("shop {}", i));
  for (int row = 0; row < kRows; row += 30) cells(table, "x2")[row] = NAN;
  for (double& y : cells(table, "y")) y = std::clamp(std::round(y + 3), 1.0, 5.0);
  return table;
}

TEST_F(Cuda, TrainsAsTheCpuDoesAndRepeatsItself) {
  const Table table = mixed_table();
  for (
      const char* text :
      {R"({"candidates": [{"epochs": 3}]})",
       R"({"candidates": [{"epochs": 3, "activation": "silu", "dropout": 0.2, "grid": 16}]})",
       R"({"candidates": [{"epochs": 3, "family": "conv", "features": [{"kind": "standard", "columns": ["x1", "x2", "x3"]}]}]})",
       R"({"candidates": [{"epochs": 3}], "loss": "log"})",
       R"({"candidates": [{"epochs": 3}], "loss": "tweedie", "increasing": ["x1"]})",
       R"({"candidates": [{"epochs": 3}], "loss": "quantile:0.2,0.8"})"}) {
    const Json settings = Json::parse(text);
    const auto outputs = [&](const char* device) {
      Options options = brief_options();
      options.drop = {"day"};
      options.candidates = settings["candidates"];
      options.loss = settings.value("loss", "mse");
      options.increasing = settings.value("increasing", Names());
      options.engine = "libtorch";
      options.device = device;
      const Model model = fit(table, options);
      return forward_rows(*model.network, encode(model.schema, table));
    };
    const Tensor expected = outputs("cpu"), actual = outputs("cuda");
    EXPECT_LT(gap(actual, expected), 0.02 * expected.std().item<double>()) << text;
    EXPECT_EQ(gap(outputs("cuda"), actual), 0) << text;
  }
}

TEST_F(Cuda, AFittedModelsModulesRunThere) {
  const Table table = mixed_table();
  for (const char* candidate :
       {R"({"grid": 16, "date-grid": 50, "codes": true, "linear-path": true, "epochs": 3})",
        R"({"family": "trees", "epochs": 20, "pairs": 20})",
        R"({"family": "linear", "bins": 4, "epochs": 2})"}) {
    for (const char* partition : {"part", "kmeans3:x1+x3"}) {
      Options options = brief_options(partition);
      options.candidates = Json::array({Json::parse(candidate)});
      options.neighbours = true;
      const Model model = fit(table, options);
      const ModulePtr whole = chain({model.calendar, model.network}), moved = whole->copy();
      const Tensor x = encode(model.schema, table);
      moved->to(at::kCUDA);
      EXPECT_LT(gap(moved->forward(x.to(at::kCUDA)).cpu(), forward_rows(*whole, x)), 1e-3)
          << candidate << partition;
    }
  }
}

}  // namespace
}  // namespace architope::test
