#include "apply/apply.h"
#include "apply/change.h"
#include "base/threads.h"
#include "features/drift.h"
#include "options/table.h"
#include "report/from_model.h"
#include "table/files.h"
#include "task/objective.h"

namespace architope {
namespace {

/// The figures of the rows at `positions` of `rows`.
Json figures(const Model& model, const Problem& problem, const Rows& rows,
             const Prediction& prediction, const Rows& positions) {
  Rows chosen;
  for (const int position : positions) chosen.push_back(rows[position]);
  const Tensor y = take_rows(problem.data.y, chosen);
  Json json = score_of(model, take_rows(linked(model, prediction), positions), problem, chosen);
  const auto add = [&](const Tensor& covered, const Tensor& width) {
    for (const auto& [name, values] : {std::pair("coverage", covered), {"width", width}})
      json[name] =
          weighted_means(values.to(at::kDouble), problem.weights(chosen)).mean().item<double>();
  };
  if (prediction.lower.defined()) {
    const Tensor lower = take_rows(prediction.lower, positions),
                 upper = take_rows(prediction.upper, positions);
    add(y.ge(lower).logical_and(y.le(upper)), upper - lower);
  }
  if (prediction.set.defined()) {
    const Tensor set = take_rows(prediction.set, positions);
    add(set.gather(1, y.to(at::kLong)), set.sum(1, true));
  }
  return json;
}

}  // namespace

Json evaluate_and_report(const Model& model, const Table& table, const EvaluateOptions& options,
                         const Context& given, Report* report) {
  const Call call(given.stop);
  Names warnings = table.warnings;
  const Context context = noting(given, warnings);
  check_options(options);
  Bookkeeping columns = bookkeeping_of(options);
  if (const std::string& own = model.record.kept.weight; columns.weight.empty() && !own.empty()) {
    if (table.find(own) != nullptr) {
      columns.weight = own;
    } else {
      context.note(fmt::format(
          R"(The model's weights, "{}", are not in this table, so every row counts alike.)", own));
    }
  }
  const Problem problem = prepare(table, model.schema, model.task, columns, context);
  const Rows& rows = options.split_column.empty() ? problem.train : problem.test;
  if (rows.empty())
    throw DataError(fmt::format("{} has no row with a target to score.", table.source));
  const Tensor x = problem.encoded(rows);
  const Prediction prediction = model.predict(x, options.interval, options.threads);
  const Tensor y = take_rows(problem.data.y, rows);
  Drift drift(model.schema.inputs, model.record.rows);
  drift.add(x);
  if (const std::string moved = drift.message(); !moved.empty()) context.note(moved);

  Json json = figures(model, problem, rows, prediction, all_rows(std::ssize(rows)));
  const auto names = model.part_names();
  std::vector<Rows> by_part(names.size());
  for (int position = 0; const int part : to_vector<int>(prediction.part))
    by_part[part].push_back(position++);
  json["loss"] = model.task->name();
  if (const Names classes = model.task->classes(); !classes.empty()) {
    json["classes"] = classes;
  } else {
    const Norms norms = measure_norms(prediction.values, y, prediction.part, std::ssize(names));
    json.update({{"composite_norm", norms.composite}, {"local_metric", norms.local}});
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (by_part[i].empty()) continue;
    const Json& own = json["parts"][names[i]] =
        figures(model, problem, rows, prediction, by_part[i]);
    if (own["mae"] > json.value("worst_part_mae", -1.0)) {
      json.update({{"worst_part", names[i]}, {"worst_part_mae", own["mae"]}});
    }
  }
  compare_with_training(model, problem, rows, prediction, json);
  if (options.interval > 0) json["interval"] = options.interval;
  if (report != nullptr) {
    *report = start_report(model, problem, rows,
                           fmt::format("Scored on {} rows with known targets.", rows.size()));
    report->models.push_back(reported_model("architope", linked(model, prediction), problem, rows));
    report->importance = importance_on(model, problem, rows, options.threads);
    describe_model(model, score_of(model, linked(model, prediction), problem, rows), *report);
    report->warnings = warnings;
  }
  return json;
}

Json evaluate(const Model& model, const Table& table, const EvaluateOptions& options,
              const Context& context) {
  Report report;
  Json json = evaluate_and_report(model, table, options, context,
                                  options.report.empty() ? nullptr : &report);
  if (!options.report.empty()) write_file(options.report, render_page(report));
  return json;
}

}  // namespace architope
