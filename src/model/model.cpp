#include "model/intervals.h"
#include "model/predictor.h"
#include "nn/tensors.h"

namespace architope {
namespace {

struct Predictor : Module {
  Predictor(const Model& whole, double interval)
      : Module("predictor"),
        model(whole),
        factors(interval > 0 ? interval_factors(whole.intervals, interval) : Tensor()) {}

  Tensor forward(const Tensor& raw) override {
    const auto floored = [&](const Tensor& y) { return model.floor ? model.floor->forward(y) : y; };
    const Tensor x = model.calendar->forward(raw);
    const Partition& partition = *model.network->partition();
    const Tensor route = model.network->partition()->forward(x);
    const Tensor part = route + route.lt(0).to(at::kLong) * (partition.size() + 1);
    const Tensor y = floored(model.network->dispatch(x, route).to(at::kDouble));
    std::vector<Tensor> columns = {y, part.to(at::kDouble).unsqueeze(1)};
    if (factors.defined()) {
      const Tensor half = model.intervals.spread->forward(x) * factors.index_select(0, part);
      columns.insert(columns.end(), {floored(y - half), y + half});
    }
    return at::cat(columns, 1);
  }

  const Model& model;
  Tensor factors;
};

}  // namespace

ModulePtr predictor(const Model& model, double interval) {
  return std::make_shared<Predictor>(model, interval);
}

Prediction split_prediction(const Tensor& columns, std::int64_t targets) {
  Prediction prediction{columns.slice(1, 0, targets), columns.select(1, targets).to(at::kLong)};
  if (columns.size(1) > targets + 1) {
    prediction.lower = columns.slice(1, targets + 1, 2 * targets + 1);
    prediction.upper = columns.slice(1, 2 * targets + 1);
  }
  return prediction;
}

std::vector<std::string> Model::part_names() const {
  std::vector<std::string> names = network->partition()->names();
  std::string rest = names.empty() ? "all" : "other";
  while (std::ranges::count(names, rest) > 0) rest.insert(0, "(").append(")");
  names.push_back(rest);
  return names;
}

ReadOptions Model::read_options(ReadOptions options) const {
  for (const ColumnFormat& format : schema.inputs) options.known.push_back(format);
  if (!options.targets.empty()) {
    options.known.insert(options.known.end(), schema.targets.begin(), schema.targets.end());
  }
  options.missing.insert(options.missing.end(), schema.missing.begin(), schema.missing.end());
  options.genuine.insert(options.genuine.end(), schema.genuine.begin(), schema.genuine.end());
  return options;
}

Prediction Model::predict(const Tensor& x, double interval, int threads) const {
  TORCH_CHECK(x.dim() == 2 && x.size(1) == schema.inputs.size() && x.scalar_type() == at::kDouble,
              "predict: expected float64 [rows, ", schema.inputs.size(), "], got ", x.scalar_type(),
              " ", x.sizes());
  Prediction prediction = split_prediction(forward_rows(*predictor(*this, interval), x, threads),
                                           std::ssize(schema.targets));
  const auto parts = prediction.part.accessor<std::int64_t, 1>();
  for (std::int64_t row = 0; row < parts.size(0); ++row) {
    TORCH_CHECK(parts[row] >= 0 && parts[row] <= network->partition()->size(),
                "predict: the partition sent a row to part ", parts[row],
                ", which it does not name");
  }
  return prediction;
}

Prediction Model::predict(const Table& table, double interval, int threads) const {
  return predict(encode(schema, table), interval, threads);
}

}  // namespace architope
