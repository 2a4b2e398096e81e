#include "apply/change.h"

#include "task/objective.h"

namespace architope {
namespace {

/// A smaller rise is not worth acting on, however sure it is.
constexpr double kLeastRise = 0.05, kSureErrors = 3;

/// For each row, the value whose mean is `metric`, or its square for RMSE.
Tensor row_figures(const Task& task, const std::string& metric, const Tensor& outputs,
                   const Tensor& y) {
  const Tensor errors = outputs.slice(1, 0, y.size(1)) - y;
  return metric == "mae"    ? errors.abs().mean(1)
         : metric == "rmse" ? errors.square().mean(1)
                            : task.metrics(outputs, y).at(metric);
}

}  // namespace

void compare_with_training(const Model& model, const Problem& problem, const Rows& rows,
                           const Prediction& prediction, Json& figures) {
  const Record& record = model.record;
  if (!record.error) return;
  const std::string metric = model.task->main_metric();
  const double power = metric == "rmse" ? 2 : 1;
  const double expected = std::pow(record.error->all.named(metric), power);
  const Tensor each =
      row_figures(*model.task, metric, linked(model, prediction), take_rows(problem.data.y, rows));
  const auto verdict = [&](const Rows& positions, double before, double rows_before) {
    const Tensor own = take_rows(each, positions).unsqueeze(1);
    const auto weights = problem.weights(to_vector<int>(take_rows(to_tensor(rows), positions)));
    const double now = weighted_means(own, weights).item<double>();
    // Had nothing changed, errors would spread as these do, on the old scale.
    const double spread = own.size(0) > 1 ? own.std().item<double>() * before / now : INFINITY;
    const double noise = spread * std::sqrt(1.0 / own.size(0) + 1 / rows_before);
    return Json{
        {"metric", metric},
        {"error", std::pow(before, 1 / power)},
        {"worse", now > before + std::max(kSureErrors * noise, power * kLeastRise * before)}};
  };
  figures["at_training"] = verdict(all_rows(std::ssize(rows)), expected, record.rows);

  // A part's stored error is in the model's loss, which is otherwise that same figure.
  if (model.schema.targets.size() > 1 || exposure_column(model.schema.inputs) >= 0 ||
      model.task->name().starts_with("huber"))
    return;
  for (int i = 0; const std::string& name : model.part_names()) {
    const Rows positions = to_vector<int>(prediction.part.eq(i).nonzero());
    const Record::Part part = i < record.parts.size() ? record.parts[i] : Record::Part();
    if (!positions.empty() && part.error) {
      figures["parts"][name]["at_training"] = verdict(positions, *part.error, part.rows);
    }
    ++i;
  }
}

}  // namespace architope
