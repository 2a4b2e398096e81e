#include "architope/workflow.h"
#include "base/threads.h"
#include "options/table.h"
#include "problem/reading.h"
#include "table/files.h"

namespace architope {
namespace {

std::vector<Column> output_columns(const Model& model, Table& block, const Tensor& x,
                                   const PredictOptions& options) {
  const auto& targets = model.schema.targets;
  std::vector<Column> columns;
  const auto add = [&](const std::string& name, const Tensor& values) {
    for (int k = 0; k < targets.size(); ++k) {
      columns.push_back({{targets.size() > 1 ? name + "_" + targets[k].name : name},
                         to_vector<double>(values.select(1, k))});
    }
  };
  const Prediction prediction = model.predict(x, options.interval, options.threads);
  add("prediction", prediction.values);
  columns.push_back(
      {{"part", ColumnKind::category}, to_vector<double>(prediction.part), model.part_names()});
  if (options.interval > 0) {
    add("lower", prediction.lower);
    add("upper", prediction.upper);
  }
  for (const std::string& name : model.task->further_outputs()) {
    columns.push_back({{name}, to_vector<double>(prediction.further.at(name))});
  }
  if (options.explain) {
    const Tensor shares = model.explain(x, options.threads);
    add("typical", prediction.values - shares.sum(1));
    for (int j = 0; j < x.size(1); ++j)
      add("effect_" + model.schema.inputs[j].name, shares.select(1, j));
  }
  for (Column& kept : block.kept) {
    const auto clashes = [&](const Column& column) { return column.name == kept.name; };
    while (std::ranges::any_of(columns, clashes)) kept.name += "_kept";
  }
  columns.insert(columns.begin(), std::move_iterator(block.kept.begin()),
                 std::move_iterator(block.kept.end()));
  return columns;
}

}  // namespace

void predict_file(const Model& model, const PredictOptions& options, const Context& context) {
  const Call call(context.stop);
  check_options(options);
  ReadOptions read = reading(options, context);
  read.keep = options.keep;
  refuse_overwrite(options.data, options.out);
  TableStream stream(options.data, model.read_options(read));
  TableWriter writer(options.out.empty() ? "-" : options.out);
  Novelties novelties;
  while (auto block = stream.next()) {
    writer.write(output_columns(model, *block, encode(model.schema, *block, &novelties), options));
  }
  writer.commit();
  if (!novelties.counts.empty()) context.note(novelties.message());
}

}  // namespace architope
