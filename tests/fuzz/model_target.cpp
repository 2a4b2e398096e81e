#include "base/fields.h"
#include "features/transforms.h"
#include "fuzz/targets.h"
#include "model/predictor.h"
#include "nn/archive.h"
#include "nn/neighbours.h"
#include "report/terminal.h"
#include "support/support.h"
#include "table/files.h"

namespace architope::test {
namespace {

// An input is a file's header, its manifest and its tensors, a line each. It is sealed afresh, or
// else every change would end at the checksum.
std::string sealed(std::string_view input) try {
  const auto first = input.find('\n'), second = input.find('\n', first + 1);
  if (second == std::string_view::npos) return std::string(input);
  Json header = parse_json(input.substr(0, first));
  header["__metadata__"]["manifest"] = input.substr(first + 1, second - first - 1);
  return seal(header, input.substr(second + 1));
} catch (const std::exception&) {
  return std::string(input);
}

std::string unsealed(const Model& model) {
  const Folder folder;
  save_model(model, folder / "m");
  const std::string bytes = read_file(folder / "m");
  std::uint64_t length = 0;
  std::memcpy(&length, bytes.data(), sizeof length);
  Json header = Json::parse(bytes.substr(8, length));
  const std::string manifest = header["__metadata__"]["manifest"];
  header["__metadata__"].erase("manifest");
  return header.dump() + "\n" + manifest + "\n" + bytes.substr(8 + length);
}

bool accepts_model(std::string_view input) {
  Model model;
  try {
    model = model_from_bytes(sealed(input));
  } catch (const DataError&) {
    return false;
  }
  // Modules check their inputs as they run, so a forged model may throw here. It may not crash.
  try {
    const Tensor x = at::linspace(-1, 2, 5, at::kDouble)
                         .unsqueeze(1)
                         .repeat({1, std::ssize(model.schema.inputs)});
    const Prediction prediction = model.predict(x, usual_interval(model));
    const auto parts = std::ssize(model.part_names());
    // Whoever writes predictions out indexes by these.
    if (prediction.values.size(0) != 5 || prediction.part.min().item<int>() < 0 ||
        prediction.part.max().item<int>() >= parts) {
      std::abort();
    }
    inspect(model);
    model_summary(model, true);
  } catch (const std::exception&) {
    return false;
  }
  return true;
}

std::vector<std::string> model_seeds() {
  Table dated = pattern("oblique", 80, 2);
  dated.columns[2].kind = ColumnKind::date;
  for (double& value : dated.columns[2].values) value = std::round(1e9 + 1e7 * value);
  std::vector<std::string> seeds;
  for (
      const auto& [partition, space] :
      {std::pair{
           "part",
           R"({"height": 2, "bins": 2, "waves": 1, "time-frequency": 1, "means": true, "power": 0})"},
       std::pair{"kmeans2:x1+x2", R"({"family": "conv", "s": 2, "depth": 1, "features": [
                                       {"kind": "sphere", "columns": ["x1", "x2"]}]})"}}) {
    Options options = brief_options(partition);
    options.trials = 1;
    options.space = {{"epochs", 1}};
    options.models = {{{"name", "m"}, {"partitioned", true}, {"space", Json::parse(space)}}};
    seeds.push_back(unsealed(compare(dated, options).at(0).model));
  }
  // What `fit` adds: intervals, blends, and a correction from neighbours.
  Options options = brief_options();
  options.candidates =
      Json::parse(R"([{"family": "trees", "leaves": 3, "leaf-rows": 3, "epochs": 2}])");
  seeds.push_back(unsealed(fit(pattern("oblique", 40, 2), options)));
  options.candidates = {
      {{"height", 2}, {"depth", 1}, {"epochs", 1}, {"grid", 4}, {"embedding", 1}}};
  Model model = fit(pattern("oblique", 40, 2), options);
  const Tensor points = at::linspace(-1, 1, 20).unsqueeze(1);
  const ModulePtr near = std::make_shared<Neighbours>(scaler({{}}, {}), points, points, 1);
  model.network = std::make_shared<ArchitopeModule>(
      model.network->partition(), blend({model.network->fallback(), near}, {{1, 1}}),
      model.network->parts());
  seeds.push_back(unsealed(model));
  return seeds;
}

}  // namespace

const FuzzTarget kModelTarget = {"model", accepts_model, model_seeds};

}  // namespace architope::test
