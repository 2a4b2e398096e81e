#include "nn/threads.h"
#include "table/files.h"
#include "workflow/reports.h"

namespace architope {
namespace {

/// The figures of the rows at `positions` of `rows`.
Json figures(const Problem& problem, const Rows& rows, const Prediction& prediction,
             const Rows& positions) {
  Rows chosen;
  for (const int position : positions) chosen.push_back(rows[position]);
  const Tensor y = take_rows(problem.data.y, chosen);
  Json json = target_figures(take_rows(prediction.values, positions), problem, chosen);
  if (prediction.lower.defined()) {
    const Tensor lower = take_rows(prediction.lower, positions),
                 upper = take_rows(prediction.upper, positions);
    json["coverage"] = y.ge(lower).logical_and(y.le(upper)).to(at::kDouble).mean().item<double>();
    json["width"] = (upper - lower).mean().item<double>();
  }
  return json;
}

}  // namespace

Json evaluate(const Model& model, const Table& table, const Options& options,
              const Context& context) {
  const SerialTorch serial;
  const Problem problem = prepare(table, model.schema, options, context);
  const Rows& rows = options.split_column.empty() ? problem.train : problem.test;
  if (rows.empty())
    throw DataError(fmt::format("{} has no row with a target to score.", table.source));
  const Prediction prediction =
      model.predict(problem.encoded(rows), options.interval, options.threads);
  const Tensor y = take_rows(problem.data.y, rows);

  Json json = figures(problem, rows, prediction, all_rows(std::ssize(rows)));
  const auto names = model.part_names();
  std::vector<Rows> by_part(names.size());
  for (int position = 0; const int part : to_vector<int>(prediction.part))
    by_part[part].push_back(position++);
  const Norms norms = measure_norms(prediction.values, y, prediction.part, std::ssize(names));
  json.update({{"composite_norm", norms.composite},
               {"local_metric", norms.local},
               {"mean", y.mean().item<double>()},
               {"loss", model.card.value("loss", "")}});
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (by_part[i].empty()) continue;
    const Json& own = json["parts"][names[i]] = figures(problem, rows, prediction, by_part[i]);
    if (own["mae"] > json.value("worst_part_mae", -1.0)) {
      json.update({{"worst_part", names[i]}, {"worst_part_mae", own["mae"]}});
    }
  }
  if (!options.report.empty()) {
    Report report = start_report(model, problem, rows,
                                 fmt::format("Scored on {} rows of the file.", rows.size()));
    report.models.push_back({"architope", to_vector<double>(prediction.values.select(1, 0))});
    report.importance = importance_on(model, problem, rows, options.threads);
    write_file(options.report, render_page(report));
  }
  return json;
}

Json inspect(const Model& model) {
  const Json schema = model.schema;
  Json json = model.card;
  json.update({{"schema", schema}, {"has_intervals", model.intervals.spread != nullptr}});
  for (std::size_t j = 0; j < model.schema.inputs.size(); ++j) {
    json["schema"]["inputs"][j]["read_as"] = describe(model.schema.inputs[j]);
  }
  const Partition& partition = *model.network->partition();
  const auto names = model.part_names();
  for (int i = 0; i < names.size(); ++i) {
    json["parts"][i]["name"] = names[i];
    json["parts"][i]["rule"] = i < partition.size() ? partition.rule(i)
                               : i == 0             ? "every row"
                                                    : "in no other part";
  }
  return json;
}

}  // namespace architope
