#include <torch/csrc/jit/serialization/import.h>

#include <sstream>

#include "architope/task.h"
#include "support/tables.h"

// A task with two scores for one target, a link, an output and a metric of its own, added with the
// public headers alone.
namespace architope::test {
namespace {

struct MeanAndDeviation : Module {
  explicit MeanAndDeviation(State state = {}) : Module("mean_and_deviation", std::move(state)) {}
  Tensor forward(const Tensor& x) override {
    return at::cat({x.slice(1, 0, 1), x.slice(1, 1, 2).exp()}, 1);
  }
};

struct Gaussian : Task {
  [[nodiscard]] std::string name() const override { return "gaussian"; }
  [[nodiscard]] int width(int /*targets*/) const override { return 2; }
  [[nodiscard]] ModulePtr link() const override { return std::make_shared<MeanAndDeviation>(); }
  [[nodiscard]] std::vector<std::string> further_outputs() const override { return {"deviation"}; }
  [[nodiscard]] Tensor losses(const Tensor& scores, const Tensor& y) const override {
    const Tensor log_deviation = scores.select(1, 1);
    return ((y.select(1, 0) - scores.select(1, 0)) / log_deviation.exp()).square() / 2 +
           log_deviation;
  }
  [[nodiscard]] std::map<std::string, Tensor> metrics(const Tensor& outputs,
                                                      const Tensor& y) const override {
    return {
        {"squared_z", ((y.select(1, 0) - outputs.select(1, 0)) / outputs.select(1, 1)).square()}};
  }
};

const bool kGaussianRegistered =
    register_kind<MeanAndDeviation>("mean_and_deviation") &&
    register_task("gaussian", [](const std::string&) { return std::make_shared<Gaussian>(); });

Table fan(int seed) {
  return line_table(3000, [](double x, double noise) { return 2 * x + (0.1 + x) * noise; }, seed);
}

const Model& gaussian_model() {
  static const Model model = model_from_bytes(
      model_to_bytes(fit(fan(1), {.target = {"y"}, .loss = "gaussian", .effort = "quick"})));
  return model;
}

const Table kProbes{.columns = {{{"x"}, {0.2, 0.8}}}};

TEST(OwnTask, ItsOutputsAreLearnedByEitherEngine) {
  const Options slow{.target = {"y"},
                     .partition = "x@0.5",
                     .loss = "gaussian",
                     .trials = 1,
                     .effort = "quick",
                     .engine = "libtorch"};
  for (const Model& model : {gaussian_model(), fit(fan(1), slow)}) {
    const Prediction prediction = model.predict(kProbes);
    EXPECT_LT(gap(prediction.values.squeeze(1), to_tensor<double>({0.4, 1.6})), 0.12);
    EXPECT_LT(gap(prediction.further.at("deviation"), to_tensor<double>({0.3, 0.9})), 0.1);
  }
}

TEST(OwnTask, HasItsMetricAndIntervalsThatCover) {
  const Json figures = evaluate(gaussian_model(), fan(2), {.interval = 0.9});
  EXPECT_NEAR(figures["squared_z"].get<double>(), 1, 0.12);
  EXPECT_NEAR(figures["coverage"].get<double>(), 0.9, 0.03);
  EXPECT_NEAR(gaussian_model().record.error->all.own.at("squared_z"), 1, 0.12);
}

TEST(OwnTask, ItsOutputsKeepTheirNamesInFilesAndExports) {
  const Folder folder;
  const Tensor expected = gaussian_model().predict(kProbes).further.at("deviation");
  predict_file(gaussian_model(),
               {.data = folder.save("in.csv", kProbes), .out = folder / "out.csv"});
  EXPECT_LT(gap(to_tensor(read_table(folder / "out.csv").column("deviation").values), expected),
            1e-6);

  std::istringstream bytes(export_to_bytes(gaussian_model(), ExportFormat::torchscript));
  c10::Dict<std::string, Tensor> numbers;
  numbers.insert("x", to_tensor(kProbes.columns[0].values));
  const c10::IValue outputs = torch::jit::load(bytes).run_method(
      "outputs", numbers, c10::Dict<std::string, std::vector<std::string>>());
  EXPECT_LT(gap(outputs.toGenericDict().at("deviation").toTensor().squeeze(1), expected), 1e-4);
  EXPECT_THAT(export_to_bytes(gaussian_model(), ExportFormat::onnx), HasSubstr("deviation"));
}

TEST(OwnTask, ACandidateCannotTrainOnAnotherKindOfScore) {
  Options options{.target = {"y"}, .loss = "gaussian"};
  options.candidates = Json::parse(R"([{"loss": "mae"}])");
  EXPECT_THAT(refusal<UsageError>([&] { fit(fan(1), options); }), HasSubstr("same kind of scores"));
}

}  // namespace
}  // namespace architope::test
