#include <set>

#include "model/intervals.h"
#include "nn/archive.h"
#include "support/tables.h"

// What a model gives away.
namespace architope::test {
namespace {

constexpr int kRows = 1501;

/// Salaries that follow the place closely, so that nearby rows are worth remembering. One person
/// has a title of their own and no team, and two share another title.
Table salaries() {
  Random random(5);
  Table table{
      .columns = {column_of("latitude", kRows, [&](int) { return random.uniform(48, 49); }),
                  column_of("longitude", kRows, [&](int) { return random.uniform(2, 3); }),
                  column_of("tenure", kRows, [&](int) { return std::exp(random.normal()); }),
                  column_of(
                      "title", kRows,
                      [&](int row) { return row < 3 ? 40 + (row + 1) / 2 : random.below(40); },
                      ColumnKind::category),
                  column_of(
                      "team", kRows, [](int row) { return row == 0 ? NAN : row % 2; },
                      ColumnKind::category)}};
  for (int i = 0; i < 40; ++i) table.columns[3].labels.push_back(fmt::format("title {}", i));
  table.columns[3].labels.insert(table.columns[3].labels.end(), {"RareOne", "RareTwo"});
  table.columns[4].labels = {"red", "blue"};
  table.columns.push_back(column_of("y", kRows, [&](int row) {
    const double place = std::sin(45 * cells(table, "latitude")[row]) *
                         std::sin(40 * cells(table, "longitude")[row]);
    return 5e4 + 9e3 * place + 300 * cells(table, "title")[row] +
           (row % 2 == 0 ? 2e3 : -2e3) * cells(table, "tenure")[row] + 500 * random.normal();
  }));
  return table;
}

const Model& default_model() {
  static const Model model = fit(salaries(), {.target = {"y"}, .partition = "team"});
  return model;
}

/// Every tensor of the model's file.
std::vector<Tensor> stored_tensors(const Model& model) {
  const Archive archive = unpack(model_to_bytes(model));
  std::vector<Tensor> tensors;
  tensors.reserve(archive.tensors.size());
  for (const auto& [name, tensor] : archive.tensors) tensors.push_back(tensor);
  for (const auto& [name, module] : archive.modules) {
    std::ranges::copy(module->buffers(), std::back_inserter(tensors));
    std::ranges::copy(module->parameters(), std::back_inserter(tensors));
  }
  return tensors;
}

bool has_an_entry_for_each_row(const Model& model) {
  return std::ranges::any_of(stored_tensors(model), [](const Tensor& tensor) {
    return std::ranges::count(tensor.sizes(), kRows) > 0;
  });
}

TEST(Privacy, NoTensorHasAnEntryForEachRowOrHoldsACellOfOne) {
  Table table = salaries();
  std::set<double> secrets;
  for (const char* name : {"latitude", "longitude", "tenure", "y"}) {
    std::ranges::sort(cells(table, name));
    // Each column's range is no secret.
    secrets.insert(cells(table, name).begin() + 1, cells(table, name).end() - 1);
  }
  const Model renewed = refit(default_model(), salaries(), {.part = {"red"}}).model;
  for (const Model& model : {default_model(), renewed}) {
    EXPECT_FALSE(has_an_entry_for_each_row(model));
    for (const Tensor& tensor : stored_tensors(model)) {
      EXPECT_EQ(std::ranges::count_if(to_vector<double>(tensor.detach()),
                                      [&](double value) { return secrets.contains(value); }),
                0)
          << tensor.sizes();
    }
  }
}

TEST(Privacy, ALabelOfFewerThanThreeRowsIsInNoFileAndTellsNothing) {
  const Model& model = default_model();
  for (const std::string& bytes :
       {model_to_bytes(model), export_to_bytes(model, ExportFormat::onnx),
        export_to_bytes(model, ExportFormat::torchscript)}) {
    EXPECT_NE(bytes.find("title 7"), bytes.npos);
    EXPECT_EQ(bytes.find("Rare"), bytes.npos);
  }
  Table people = rows_of(salaries(), [](int row) { return row < 3; });
  const Tensor own = model.predict(people).values;
  people.columns[3].labels[40] = "New";
  people.columns[3].labels[41] = "Newer";
  EXPECT_EQ(gap(model.predict(people).values, own), 0);
}

TEST(Privacy, AValueOfFewerThanThreeRowsNamesNoPart) {
  Table table = line_table(300, [](double x, double) { return x; });
  table.columns.push_back(column_of("grade", 300, [](int row) { return row < 2 ? 77 : row % 2; }));
  EXPECT_THAT(fit(table, brief_options("grade")).part_names(),
              testing::ElementsAre("0", "1", "other"));
}

TEST(Privacy, NoTwoMembersDifferByTheRowsOfAFold) {
  // Least squares on each fold would put four means of each label in the model.
  Options options{.target = {"y"}, .partition = "none", .loss = "mse"};
  options.candidates = Json::parse(R"([{"family": "linear", "epochs": 3}])");
  const auto modules = fit(salaries(), options).parts.back().base->modules();
  EXPECT_EQ(
      std::ranges::count_if(modules, [](const auto& own) { return own->name() == "embedded"; }), 1);
}

TEST(Privacy, StoredQuantilesFollowTheScoresAndEqualNone) {
  for (const int count : {7, 20, 101, 5000}) {
    const Tensor scores = at::arange(1, count + 1, at::kDouble).pow(1.1).unsqueeze(1),
                 stored = pooled_quantiles(scores);
    EXPECT_FALSE(at::isin(stored, scores).any().item<bool>()) << count;
    const Tensor ranks =
        (at::arange(1, stored.size(0) + 1, at::kDouble) * (count + 1) / (stored.size(0) + 1) - 1e-9)
            .ceil();
    EXPECT_LT(gap(stored.squeeze(1), ranks.pow(1.1)), 0.2) << count;
  }
}

TEST(Privacy, WithNeighboursTheModelHoldsTheRowsAndNamesEveryColumnOfThem) {
  Options options{.target = {"y"}, .partition = "none", .effort = "quick", .neighbours = true};
  options.candidates = Json::parse(R"([{"waves": 0, "bins": 0}])");
  const Model model = fit(salaries(), options);
  ASSERT_TRUE(has_an_entry_for_each_row(model));
  const std::string& remark = model.record.remarks.back();
  const auto stored = std::ranges::count_if(model.schema.inputs, [&](const Input& input) {
    return remark.find(input.name) != remark.npos;
  });
  const auto buffers = model.parts.back().correction->named_buffers();
  const auto points =
      std::ranges::find_if(buffers, [](const auto& own) { return own.key().ends_with("points"); });
  ASSERT_NE(points, buffers.end());
  EXPECT_EQ(stored, points->value().size(1));
  options.no_neighbours = true;
  EXPECT_FALSE(has_an_entry_for_each_row(fit(salaries(), options)));
}

}  // namespace
}  // namespace architope::test
