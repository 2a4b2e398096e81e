#include <numeric>

#include "base/text.h"
#include "base/threads.h"
#include "features/calendar.h"
#include "features/schema.h"
#include "model/intervals.h"
#include "model/predictor.h"
#include "nn/dense.h"
#include "partition/gate.h"

namespace architope {
namespace {

/// `exposure` is [rows, 1], or undefined.
Tensor outputs_from(const Model& model, const Tensor& scores, const Tensor& exposure) {
  Tensor outputs = model.link ? model.link->forward(scores) : scores;
  if (exposure.defined()) outputs = outputs * exposure;
  if (!model.floor) return outputs;
  // All the outputs of a residual task are in the target's units.
  if (!model.link || model.task->traits().residual) return model.floor->forward(outputs);
  const std::int64_t targets = std::ssize(model.schema.targets);
  return at::cat({model.floor->forward(outputs.slice(1, 0, targets)), outputs.slice(1, targets)},
                 1);
}

struct Predictor : Module {
  Predictor(const Model& whole, double interval)
      : Module("predictor"),
        model(whole),
        factors(interval > 0 ? interval_factors(whole, interval) : Tensor()) {}

  Tensor forward(const Tensor& raw) override {
    const Tensor x = model.calendar->forward(raw);
    Partition& partition = *model.network->partition();
    const Routes routes = routes_of(partition, x);
    const Tensor part = routes.part + routes.part.lt(0).to(at::kLong) * (partition.size() + 1);
    const Tensor scores = model.network->dispatch(x, routes.part).to(at::kDouble);
    Tensor outputs = outputs_at(x, scores);
    Tensor bounds = factors.defined() ? bounds_at(x, outputs, part) : Tensor();
    if (routes.doubtful.defined() && (bounds.defined() || hedges(*model.task)) &&
        (!may_fuse(x) || routes.doubtful.size(0) > 0)) {
      const Tensor near = x.index_select(0, routes.doubtful);
      const Tensor rivals = model.network->dispatch(near, routes.rival).to(at::kDouble);
      outputs = outputs_at(x, hedged(*model.task, scores, routes, rivals));
      if (bounds.defined()) {
        const Tensor other = bounds_at(near, outputs_at(near, rivals), routes.rival);
        bounds = bounds.index_copy(0, routes.doubtful,
                                   around(bounds.index_select(0, routes.doubtful), other));
      }
    }
    std::vector<Tensor> columns = {predicted(outputs), part.to(at::kDouble).unsqueeze(1)};
    if (bounds.defined()) {
      if (model.floor) columns.push_back(model.floor->forward(bounds.slice(1, 0, targets)));
      columns.push_back(model.floor ? bounds.slice(1, targets) : bounds);
    }
    if (model.link) columns.push_back(outputs.slice(1, targets));
    return at::cat(columns, 1);
  }

  [[nodiscard]] Tensor outputs_at(const Tensor& x, const Tensor& scores) const {
    return outputs_from(model, scores,
                        exposure < 0 ? Tensor() : x.slice(1, exposure, exposure + 1));
  }
  [[nodiscard]] Tensor predicted(const Tensor& outputs) const {
    return model.link ? outputs.slice(1, 0, targets) : outputs;
  }
  [[nodiscard]] Tensor bounds_at(const Tensor& x, const Tensor& outputs, const Tensor& part) const {
    return model.task->bounds(outputs, spread_at(*model.intervals.spread, x, predicted(outputs)) *
                                           factors.index_select(0, part));
  }
  /// The intervals that hold both, and a little more: each law is least sure at its very edge.
  [[nodiscard]] Tensor around(const Tensor& first, const Tensor& second) const {
    const Tensor lower = first.minimum(second).slice(1, 0, targets),
                 upper = first.maximum(second).slice(1, targets), slack = (upper - lower) * 0.02;
    return at::cat({lower - slack, upper + slack}, 1);
  }

  const Model& model;
  Tensor factors;
  std::int64_t targets = std::ssize(model.schema.targets);
  int exposure = exposure_column(model.schema.inputs);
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
  const std::int64_t targets = std::ssize(model.schema.targets),
                     classes = std::ssize(model.task->classes());
  add("prediction", targets);
  add("part", 1);
  if (interval && classes > 0) add("set", classes);
  if (interval && classes == 0) add("lower", targets);
  if (interval && classes == 0) add("upper", targets);
  for (const std::string& name : model.task->further_outputs()) add(name, 1);
  return outputs;
}

Tensor linked(const Model& model, const Tensor& scores, const Tensor& x, const Rows& rows) {
  const int column = exposure_column(model.schema.inputs);
  return outputs_from(model, scores,
                      column < 0 ? Tensor() : take_rows(x.narrow(1, column, 1), rows));
}

Tensor linked(const Model& model, const Prediction& prediction) {
  std::vector<Tensor> columns = {prediction.values};
  for (const std::string& name : model.task->further_outputs())
    columns.push_back(prediction.further.at(name).unsqueeze(1));
  return columns.size() == 1 ? columns[0] : at::cat(columns, 1);
}

std::vector<Column> target_columns(const Model& model, const std::string& name,
                                   const Tensor& values) {
  const auto& targets = model.schema.targets;
  std::vector<Column> columns;
  columns.reserve(targets.size());
  for (int k = 0; k < targets.size(); ++k) {
    columns.push_back({{targets.size() > 1 ? name + "_" + targets[k].name : name},
                       to_vector<double>(values.select(1, k))});
  }
  return columns;
}

std::vector<Column> prediction_columns(const Model& model, const Tensor& outputs) {
  std::vector<Column> columns = target_columns(model, "prediction", outputs);
  const Names classes = model.task->classes();
  if (model.schema.targets[0].kind == ColumnKind::category) {
    columns[0].kind = ColumnKind::category;
    columns[0].labels = classes;
  } else if (!classes.empty()) {
    for (double& value : columns[0].values) {
      if (!std::isnan(value))
        value = to_number(classes.at(static_cast<std::size_t>(value))).value_or(NAN);
    }
  }
  for (const std::string& name : model.task->further_outputs())
    columns.push_back({{name}, to_vector<double>(outputs.select(1, std::ssize(columns)))});
  return columns;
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
  const auto add = [&](const ColumnFormat& format, const Names& labels) {
    options.known.emplace_back(format).has_na = std::ranges::contains(labels, "NA");
  };
  for (const auto& [name, own] : inputs_by_column(schema.inputs)) {
    const Input& input = schema.inputs[own[0]];
    add(input.words ? ColumnFormat{name, ColumnKind::category} : ColumnFormat(input), input.levels);
    // The century that has the training dates in its middle.
    const double middle = 1970 + std::midpoint(input.low, input.high) / (kYearInDays * kDay);
    if (input.kind == ColumnKind::date)
      options.known.back().first_year = static_cast<int>(std::clamp(middle - 49.5, 1000.0, 9000.0));
  }
  if (!options.targets.empty()) {
    for (const ColumnFormat& target : schema.targets) add(target, task->classes());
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
    } else if (name == "set") {
      prediction.set = own.to(at::kBool);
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

Tensor Model::part_probabilities(const Tensor& x, int threads) const {
  struct Chances : Module {
    explicit Chances(const Model& whole) : Module("chances"), model(whole) {}
    Tensor forward(const Tensor& raw) override {
      return architope::part_probabilities(*model.network->partition(),
                                           model.calendar->forward(raw));
    }
    const Model& model;
  };
  const Call call;
  Chances chances(*this);
  return forward_rows(chances, x, threads);
}

Prediction Model::predict(const Table& table, double interval, int threads) const {
  return predict(encode(schema, table), interval, threads);
}

}  // namespace architope
