#include "base/threads.h"
#include "model/intervals.h"
#include "model/predictor.h"
#include "nn/tensors.h"

namespace architope {
namespace {

struct Predictor : Module {
  Predictor(const Model& whole, double interval)
      : Module("predictor"),
        model(whole),
        factors(interval > 0 ? interval_factors(whole, interval) : Tensor()) {}

  Tensor forward(const Tensor& raw) override {
    const Tensor x = model.calendar->forward(raw);
    const Partition& partition = *model.network->partition();
    const Tensor route = model.network->partition()->forward(x);
    const Tensor part = route + route.lt(0).to(at::kLong) * (partition.size() + 1);
    const auto [y, further] = linked(model, model.network->dispatch(x, route).to(at::kDouble));
    std::vector<Tensor> columns = {y, part.to(at::kDouble).unsqueeze(1)};
    if (factors.defined()) {
      const Tensor reach = spread_at(*model.intervals.spread, x, y) * factors.index_select(0, part);
      const auto [lower, upper] = model.task->bounds(y, reach);
      columns.insert(columns.end(), {model.floor ? model.floor->forward(lower) : lower, upper});
    }
    if (further.defined()) columns.push_back(further);
    return at::cat(columns, 1);
  }

  const Model& model;
  Tensor factors;
};

}  // namespace

ModulePtr predictor(const Model& model, double interval) {
  return std::make_shared<Predictor>(model, interval);
}

std::vector<Output> outputs_of(const Model& model, bool interval) {
  std::vector<Output> outputs;
  const auto add = [&](const std::string& name, std::int64_t count) {
    outputs.push_back(
        {name, outputs.empty() ? 0 : outputs.back().first + outputs.back().count, count});
  };
  const std::int64_t targets = std::ssize(model.schema.targets);
  add("prediction", targets);
  add("part", 1);
  if (interval) add("lower", targets);
  if (interval) add("upper", targets);
  for (const std::string& name : model.task->further_outputs()) add(name, 1);
  return outputs;
}

Linked linked(const Model& model, const Tensor& scores) {
  Linked result{scores};
  if (model.link) {
    const Tensor outputs = model.link->forward(scores);
    const std::int64_t targets = std::ssize(model.schema.targets);
    result = {outputs.slice(1, 0, targets), outputs.slice(1, targets)};
  }
  if (model.floor) result.values = model.floor->forward(result.values);
  return result;
}

Linked linked(const Model& model, const Prediction& prediction) {
  std::vector<Tensor> further;
  for (const std::string& name : model.task->further_outputs())
    further.push_back(prediction.further.at(name));
  return {prediction.values, further.empty() ? Tensor() : at::stack(further, 1)};
}

std::vector<std::string> Model::part_names() const {
  std::vector<std::string> names = network->partition()->names();
  std::string rest = names.empty() ? "all" : "other";
  while (std::ranges::count(names, rest) > 0) rest.insert(0, "(").append(")");
  names.push_back(rest);
  return names;
}

std::string Model::part_rule(int part) const {
  const Partition& partition = *network->partition();
  return part < partition.size() ? partition.rule(part)
         : part == 0             ? "every row"
                                 : "in no other part";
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
  const Call call;
  const Tensor columns = forward_rows(*predictor(*this, interval), x, threads);
  Prediction prediction;
  for (const auto& [name, first, count] : outputs_of(*this, interval > 0)) {
    const Tensor own = columns.narrow(1, first, count);
    if (name == "prediction") {
      prediction.values = own;
    } else if (name == "part") {
      prediction.part = own.squeeze(1).to(at::kLong);
    } else if (name == "lower" || name == "upper") {
      (name == "lower" ? prediction.lower : prediction.upper) = own;
    } else {
      prediction.further[name] = own.squeeze(1);
    }
  }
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
