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

}  // namespace
}  // namespace architope::test
