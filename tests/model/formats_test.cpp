#include "model/parts.h"
#include "support/support.h"

namespace architope::test {
namespace {

// Each folder holds models as a release wrote them, and beside each a table of inputs with what it
// predicted. They are never made anew.
TEST(ModelFile, ThoseOfEveryFormatVersionStillPredictTheSame) {
  int models = 0;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(ARCHITOPE_SOURCE "/tests/model")) {
    std::filesystem::path path = entry.path();
    if (path.extension() != ".architope") continue;
    SCOPED_TRACE(path.string());
    ++models;
    const Model model = load_model(path);
    const bool bounded = model.intervals.spread != nullptr;
    ReadOptions options{.required = {"prediction", "part"}};
    if (bounded) options.required.emplace_back("upper");
    const Table table = read_table(path.replace_extension(".csv"), model.read_options(options));
    const Prediction prediction = model.predict(table, bounded ? 0.9 : 0);
    for (int row = 0; row < table.rows(); ++row) {
      const Column& part = table.column("part");
      EXPECT_EQ(model.part_names()[prediction.part[row].item<int>()],
                part.labels[part.values[row]]);
      EXPECT_NEAR(prediction.values[row].item<double>(), table.column("prediction").values[row],
                  1e-4);
      if (!bounded) continue;
      EXPECT_NEAR(prediction.upper[row].item<double>(), table.column("upper").values[row], 1e-4);
    }
  }
  EXPECT_GE(models, 7);
}

TEST(ModelFile, ThePartsOfFormat1ComposeToTheSameModelAndSurviveSaving) {
  for (const std::string name : {"fit", "refit"}) {
    const std::string path = ARCHITOPE_SOURCE "/tests/model/format1/" + name;
    const Model old = load_model(path + ".architope");
    Model newer = model_from_bytes(model_to_bytes(old));
    compose_parts(newer, old.network->partition());
    const Tensor x = encode(old.schema, read_table(path + ".csv", old.read_options()));
    const Prediction before = old.predict(x, 0.9), after = newer.predict(x, 0.9);
    EXPECT_EQ(gap(before.values, after.values), 0) << name;
    EXPECT_EQ(gap(before.upper, after.upper), 0) << name;
  }
}

}  // namespace
}  // namespace architope::test
