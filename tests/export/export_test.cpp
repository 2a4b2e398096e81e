#include <torch/csrc/jit/api/module.h>
#include <torch/csrc/jit/serialization/import.h>

#include "features/schema.h"
#include "partition/boxes.h"
#include "support/support.h"
#include "table/files.h"

namespace architope::test {
namespace {

/// A small architope of `pattern`, with a network for each label of `part`.
const Model& trained() {
  static const Model model = [] {
    Options options = brief_options("part");
    options.models = Json::parse(
        R"([{"name": "m", "partitioned": true, "space": {"height": 8, "epochs": 5, "rate": 0.01}}])");
    return compare(pattern("oblique", 600), options).at(0).model;
  }();
  return model;
}

std::vector<c10::IValue> arguments(const Table& table) {
  c10::Dict<std::string, Tensor> numbers;
  c10::Dict<std::string, std::vector<std::string>> labels;
  for (const Column& column : table.columns) {
    if (column.kind != ColumnKind::category) {
      numbers.insert(column.name, at::tensor(column.values, at::kDouble));
      continue;
    }
    std::vector<std::string> cells;
    cells.reserve(column.values.size());
    for (const double code : column.values) cells.push_back(column.labels.at(std::lround(code)));
    labels.insert(column.name, cells);
  }
  return {numbers, labels};
}

/// `trained`, with `function` of its first column as the prediction of every row.
Model predicting(std::function<Tensor(const Tensor&)> function) {
  struct Lambda : Module {
    explicit Lambda(std::function<Tensor(const Tensor&)> f) : Module("lambda"), f(std::move(f)) {}
    Tensor forward(const Tensor& x) override { return f(x.slice(1, 0, 1)); }
    [[nodiscard]] ModulePtr rebuilt(State /*state*/) const override {
      return std::make_shared<Lambda>(f);
    }
    std::function<Tensor(const Tensor&)> f;
  };
  Model model = trained();
  const PartitionPtr partition = model.network->partition();
  model.network =
      std::make_shared<ArchitopeModule>(partition, std::make_shared<Lambda>(std::move(function)),
                                        std::vector<ModulePtr>(partition->size()));
  return model;
}

TEST(TorchScript, MatchesTheModelInEveryPartAndOnAnUnseenLabel) {
  const Folder folder;
  export_model(trained(), folder / "m.pt");
  Table table = pattern("oblique", 1500);
  Column& part = *std::ranges::find(table.columns, "part", &Column::name);
  part.values[0] = static_cast<double>(part.labels.size());
  part.labels.emplace_back("unseen");
  table.columns[0].values[1] = NAN;

  const Prediction expected = trained().predict(table);
  ASSERT_EQ(expected.part.bincount().count_nonzero().item<int>(), 4);
  const double spread = at::tensor(table.column("y").values, at::kDouble).std().item<double>();
  torch::jit::Module loaded = torch::jit::load(folder / "m.pt");
  EXPECT_LT(gap(loaded.forward(arguments(table)).toTensor(), expected.values), 1e-5 * spread);

  const auto details = loaded.get_method("details")(arguments(table)).toTuple();
  const auto parts = details->elements()[1].toListRef();
  ASSERT_EQ(parts.size(), table.rows());
  const auto names = trained().part_names();
  for (int row = 0; row < table.rows(); ++row) {
    ASSERT_EQ(parts[row].toStringRef(), names[expected.part[row].item<int>()]);
  }
}

TEST(TorchScript, KeepsThePartsInsideAPartThatFewRowsReach) {
  Model model = trained();
  const int x1 = input_index(model.schema.inputs, "x1");
  const auto from = [&](double low, const ModulePtr& below, const ModulePtr& above) {
    const PartitionPtr box = box_partition({{"high", {{x1, low}}}}, model.schema.inputs);
    return std::make_shared<ArchitopeModule>(box, below, std::vector{above});
  };
  model.network = from(100, constant({1.0}), from(200, constant({2.0}), constant({3.0})));
  const Folder folder;
  export_model(model, folder / "m.pt");
  Table table = pattern("oblique", 3);
  table.columns[0].values = {0, 150, 250};
  const Tensor found = torch::jit::load(folder / "m.pt").forward(arguments(table)).toTensor();
  EXPECT_LT(gap(found, at::tensor({1, 2, 3}, at::kDouble).view({3, 1})), 1e-9);
}

TEST(TorchScript, NamesAColumnThatIsLeftOut) {
  const Folder folder;
  export_model(trained(), folder / "m.pt");
  Table table = pattern("oblique", 5);
  table.columns.erase(table.columns.begin());
  EXPECT_THAT(
      refusal<std::exception>([&] { torch::jit::load(folder / "m.pt").forward(arguments(table)); }),
      HasSubstr("numbers lacks the column x1"));
}

TEST(Onnx, RefusesAnUnknownOperationByNameAndKeepsTheOldFile) {
  const Folder folder;
  const std::string path = folder.save("m.onnx", "old");
  const Model model = predicting([](const Tensor& x) { return x.lgamma(); });
  EXPECT_THAT(refusal<DataError>([&] { export_model(model, path); }), HasSubstr("aten::lgamma"));
  EXPECT_EQ(read_file(path), "old");
  EXPECT_NO_THROW(export_model(model, folder / "m.pt"));
}

TEST(Export, RefusesAModuleWhoseTraceHoldsOnlyForTheRowsTraced) {
  const Folder folder;
  const Model counts = predicting([](const Tensor& x) { return x * x.size(0); });
  const Model sized = predicting([](const Tensor& x) { return x + at::ones({x.size(0), 1}); });
  for (const char* name : {"m.pt", "m.onnx"}) {
    EXPECT_THAT(refusal<DataError>([&] { export_model(counts, folder / name); }),
                HasSubstr("differ on other rows"));
    EXPECT_THAT(refusal<DataError>([&] { export_model(sized, folder / name); }),
                HasSubstr("another number of rows"));
  }
}

TEST(Export, RefusesAnotherExtension) {
  const Folder folder;
  EXPECT_THAT(refusal<UsageError>([&] { export_model(trained(), folder / "m.pth"); }),
              HasSubstr(".pt or .onnx"));
}

}  // namespace
}  // namespace architope::test
