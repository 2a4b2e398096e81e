#include "report/from_model.h"

#include "features/recipe.h"
#include "model/explain.h"
#include "partition/boxes.h"

namespace architope {
namespace {

bool has_own_loss(const Task& task) {
  return task.main_metric() != "mae" && task.main_metric() != "rmse";
}

/// For a gate, the border between its two largest parts, with the nearer half of their rows.
std::optional<ReportedBorder> border_of(Partition& partition, const Dataset& data, const Rows& rows,
                                        const std::vector<int>& axes) {
  if (partition.size() < 2 || axes.empty() || rows.empty()) return {};
  if (partition.kind() != "gate")
    return ReportedBorder{data.inputs[axes[0]].name, column_at(data.x, axes[0], rows)};
  const Tensor scores = forward_rows(*partition.members()[0], data.x, rows),
               part = scores.argmax(1);
  const auto largest = to_vector<int>(std::get<1>(at::bincount(part, {}, scores.size(1)).topk(2)));
  const Tensor lead = (scores.select(1, largest[1]) - scores.select(1, largest[0]))
                          .masked_fill(part.ne(largest[0]) & part.ne(largest[1]), NAN);
  const Tensor across = lead / lead.abs().nanmedian();
  return ReportedBorder{"distance from the border",
                        to_vector<double>(across.masked_fill(across.abs().gt(1), NAN))};
}

}  // namespace

std::string metric_title(std::string name) {
  static const std::map<std::string, std::string> kTitles = {
      {"mae", "MAE"}, {"rmse", "RMSE"}, {"auc", "AUC"}, {"pinball", "pinball loss"}};
  if (kTitles.contains(name)) return kTitles.at(name);
  std::ranges::replace(name, '_', ' ');
  return name;
}

ReportedModel reported_model(const std::string& name, const Tensor& outputs, const Problem& problem,
                             const Rows& rows) {
  const Task& task = *problem.task;
  ReportedModel model{name, to_vector<double>(outputs.select(1, 0))};
  if (has_own_loss(task))
    model.losses = to_vector<double>(
        task.metrics(outputs, take_rows(problem.data.y, rows)).at(task.main_metric()));
  for (int k = 1; k <= task.classes().size(); ++k)
    model.probabilities.push_back(to_vector<double>(outputs.select(1, k)));
  return model;
}

Report start_report(const Model& model, const Problem& problem, const Rows& rows,
                    std::string method) {
  const Dataset& data = problem.data;
  const std::string& target = model.schema.targets[0].name;
  Report report{
      fmt::format("{} in {}", target, std::filesystem::path(problem.source).filename().string()),
      target,
      std::move(method),
      column_at(data.y, 0, rows),
      {},
      model.part_names()};
  report.squared = model.task->traits().degree == 2;
  if (has_own_loss(*model.task)) report.loss = metric_title(model.task->main_metric());
  report.classes = model.task->classes();
  report.importance_in = metric_title(importance_metric(*model.task));
  report.weights = problem.weights(rows);
  if (!data.weights.empty())
    report.method += " The errors are weighted; the plots show every row alike.";
  Partition& partition = *model.network->partition();
  report.part =
      to_vector<int>(forward_rows(partition, data.x, rows).remainder(partition.size() + 1));

  std::vector<int> axes = deciding_columns(partition);
  std::erase_if(axes, [&](int j) { return data.inputs.at(j).kind == ColumnKind::category; });
  if (report.classes.empty()) report.border = border_of(partition, data, rows, axes);
  if (const auto places = places_of(data.inputs); !places.empty())
    axes = {places[0][1], places[0][0]};
  if (axes.size() >= 2 && partition.size() > 0) {
    report.map = {data.inputs[axes[0]].name, data.inputs[axes[1]].name,
                  column_at(data.x, axes[0], rows), column_at(data.x, axes[1], rows)};
  }
  return report;
}

std::vector<std::pair<std::string, double>> importance_on(const Model& model,
                                                          const Problem& problem, const Rows& rows,
                                                          int threads) {
  const auto& inputs = model.schema.inputs;
  const Rows sample = sample_rows(rows, std::clamp<int>(20'000 / inputs.size(), 100, 2000), 0);
  const Tensor rises =
      permutation_rises(model, problem.encoded(sample), take_rows(problem.data.y, sample),
                        at::zeros({std::ssize(sample)}, at::kLong), threads);
  std::vector<std::pair<std::string, double>> importance;
  for (const auto& [name, own] : inputs_by_column(inputs))
    importance.emplace_back(name, rises.select(1, own[0]).mean().item<double>());
  return importance;
}

ReportedTrial reported_trial(const std::string& model, const std::string& part,
                             const Json& settings, double error) {
  ReportedTrial trial{model, part, {}, error};
  for (const auto& [key, value] : settings.items()) trial.settings[key] = plain_text(value);
  return trial;
}

Series series_of(const std::string& name, const std::map<int, double>& values) {
  Series series{name};
  for (const auto& [x, y] : values) {
    series.x.push_back(x);
    series.y.push_back(y);
  }
  return series;
}

std::string plain_text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace architope
