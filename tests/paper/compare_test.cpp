#include "support/tables.h"
#include "table/files.h"

namespace architope::test {
namespace {

TEST(Compare, OnAUsersTableItHasFourRowsAndThePartsBeatOneNetwork) {
  const Folder folder;
  Options options = brief_options("part");
  options.out = folder / "results";
  options.space = {{"epochs", 60}, {"rate", {0.01, 0.03}}, {"height", 30}};
  const auto models = compare(pattern("oblique", 1500), options);
  const Json results = Json::parse(read_file(folder / "results/results.json"))["models"];
  ASSERT_EQ(results.size(), 4);
  EXPECT_LT(results["ffNN-tope"]["test"]["mae"], results["ffNN"]["test"]["mae"]);
  EXPECT_LT(results["architope"]["test"]["mae"], results["ffNN-tope"]["test"]["mae"]);
  EXPECT_LT(results["ffNN-tope"]["p_time_s"], results["ffNN-tope"]["t_time_s"]);
  const Table table = pattern("oblique", 50);
  for (const ComparedModel& model : models) {
    const Model saved = load_model(folder / ("results/models/" + model.name + ".architope"));
    EXPECT_EQ(gap(saved.predict(table).values, model.model.predict(table).values), 0) << model.name;
  }
}

TEST(Compare, APartMayHaveAFamilyOfItsOwn) {
  Options options = brief_options("part");
  options.space = {{"epochs", 2}, {"height", 5}};
  options.models =
      Json::parse(R"([{"name": "m", "partitioned": true, "parts": {"p2": {"family": "conv"}}}])");
  const Json chosen = compare(pattern("boxes", 300), options)[0].chosen;
  EXPECT_EQ(chosen["p1"]["height"], 5);
  EXPECT_EQ(chosen["p2"]["family"], "conv");
}

TEST(Compare, ThePublishedWinnersComeNearTable1) {
  Options options = read_options(ARCHITOPE_SOURCE "/configs/california-winners.json");
  options.data = real_data("as-published/housing.csv");
  if (options.data.empty()) GTEST_SKIP() << "The real data are absent.";
  std::map<std::string, double> errors;
  for (const auto& model : compare(read_training_table(options), options))
    errors[model.name] = model.test.mae / 1e5;
  EXPECT_NEAR(errors["ffNN-tope"], 0.306, 0.015);
  EXPECT_NEAR(errors["ffNN"], 0.322, 0.02);
  EXPECT_NEAR(errors["ffNN-dp"], 0.413, 0.025);
}

}  // namespace
}  // namespace architope::test
