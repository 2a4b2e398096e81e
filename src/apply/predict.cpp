#include "apply/apply.h"
#include "architope/workflow.h"
#include "base/threads.h"
#include "features/drift.h"
#include "features/schema.h"
#include "model/explain.h"
#include "model/predictor.h"
#include "options/table.h"
#include "problem/reading.h"
#include "table/files.h"

namespace architope {
namespace {

/// Each row's classes, joined by "|".
Column set_column(const Tensor& set, const Names& classes) {
  Column column{{"set", ColumnKind::category}};
  std::map<std::string, double> codes;
  const auto inside = set.accessor<bool, 2>();
  for (std::int64_t row = 0; row < set.size(0); ++row) {
    std::string text;
    for (int k = 0; k < classes.size(); ++k) {
      if (inside[row][k]) text += (text.empty() ? "" : "|") + classes[k];
    }
    const auto [entry, fresh] = codes.emplace(text, codes.size());
    if (fresh) column.labels.push_back(text);
    column.values.push_back(entry->second);
  }
  return column;
}

std::vector<Column> output_columns(const Model& model, Table& block, const Tensor& x,
                                   const PredictOptions& options) {
  const Prediction prediction = model.predict(x, options.interval, options.threads);
  const Tensor outputs = linked(model, prediction);
  std::vector<Column> columns = prediction_columns(model, outputs);
  const auto add = [&](const std::string& name, const Tensor& values) {
    std::ranges::move(target_columns(model, name, values), std::back_inserter(columns));
  };
  columns.push_back(
      {{"part", ColumnKind::category}, to_vector<double>(prediction.part), model.part_names()});
  if (prediction.set.defined())
    columns.push_back(set_column(prediction.set, model.task->classes()));
  if (prediction.lower.defined()) add("lower", prediction.lower);
  if (prediction.upper.defined()) add("upper", prediction.upper);
  if (options.part_probabilities) {
    const Tensor chances = model.part_probabilities(x, options.threads);
    for (int k = 0; const std::string& name : model.part_names())
      columns.push_back({{"part_probability_" + name}, to_vector<double>(chances.select(1, k++))});
  }
  if (options.explain) {
    const Tensor shares = by_column(model, model.explain(x, options.threads));
    add("typical", model.task->explained(outputs, outputs) - shares.sum(1));
    for (int j = 0; const auto& [name, own] : inputs_by_column(model.schema.inputs))
      add("effect_" + name, shares.select(1, j++));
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

void for_each_block(const Model& model, TableStream& stream, const Context& context,
                    const std::function<void(Table&, const Tensor&)>& body) {
  Novelties novelties;
  Drift drift(model.schema.inputs, model.record.rows);
  while (auto block = stream.next()) {
    const Tensor x = encode(model.schema, *block, &novelties);
    drift.add(x);
    body(*block, x);
  }
  for (const std::string& warning : {novelties.message(), drift.message()}) {
    if (!warning.empty()) context.note(warning);
  }
}

void predict_file(const Model& model, const PredictOptions& options, const Context& context) {
  const Call call(context.stop);
  check_options(options);
  ReadOptions read = reading(options, context);
  read.keep = options.keep;
  refuse_overwrite(options.data, options.out);
  TableStream stream(options.data, model.read_options(read));
  TableWriter writer(options.out.empty() ? "-" : options.out);
  for_each_block(model, stream, context, [&](Table& block, const Tensor& x) {
    writer.write(output_columns(model, block, x, options));
  });
  writer.commit();
}

}  // namespace architope
