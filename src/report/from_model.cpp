#include "report/from_model.h"

#include <fmt/ranges.h>

#include "features/recipe.h"
#include "model/explain.h"
#include "partition/boxes.h"

namespace architope {
namespace {

double year_of(double seconds) { return 1970 + seconds / (kYearInDays * kDay); }

bool has_own_loss(const Task& task) {
  return task.main_metric() != "mae" && task.main_metric() != "rmse";
}

/// For a gate, the border between its two largest parts, with the nearer half of their rows.
std::optional<ReportedAxis> border_of(Partition& partition, const Dataset& data, const Rows& rows,
                                      const std::vector<int>& axes) {
  if (partition.size() < 2 || axes.empty() || rows.empty()) return {};
  if (partition.kind() != "gate")
    return ReportedAxis{data.inputs[axes[0]].name, column_at(data.x, axes[0], rows)};
  const Tensor scores = forward_rows(*partition.members()[0], data.x, rows),
               part = scores.argmax(1);
  const auto largest = to_vector<int>(std::get<1>(at::bincount(part, {}, scores.size(1)).topk(2)));
  const Tensor lead = (scores.select(1, largest[1]) - scores.select(1, largest[0]))
                          .masked_fill(part.ne(largest[0]) & part.ne(largest[1]), NAN);
  const Tensor across = lead / lead.abs().nanmedian();
  return ReportedAxis{"distance from the border",
                      to_vector<double>(across.masked_fill(across.abs().gt(1), NAN))};
}

std::string target_text(const Task& task) {
  const Names classes = task.classes();
  if (classes.empty()) return "target";
  const std::size_t shown = std::min<std::size_t>(classes.size(), 8);
  return fmt::format("target, {} classes: {}{}", classes.size(),
                     fmt::join(std::span(classes).first(shown), ", "),
                     shown < classes.size() ? " and more" : "");
}

Plot& effect_plot(const Record::Effect& effect, const Model& model, std::vector<Plot>& plots) {
  if (!plots.empty() && plots.back().title == effect.column) return plots.back();
  const Names classes = model.task->classes();
  return plots.emplace_back(
      effect.column, "",
      classes.empty() ? model.schema.targets[0].name : "probability of " + classes.back());
}

void add_effect(const Record::Effect& effect, const Model& model, std::vector<Plot>& plots) {
  const Input& input = model.schema.inputs[input_index(model.schema.inputs, effect.column)];
  Plot& plot = effect_plot(effect, model, plots);
  Series& series = plot.series.emplace_back(model.part_names().size() > 1 ? effect.part : "",
                                            effect.values, effect.predictions);
  for (double& x : series.x) {
    if (input.kind == ColumnKind::date) x = year_of(x);
    if (input.kind != ColumnKind::category) continue;
    const std::string label = format_value(input, x);
    if (!std::ranges::contains(plot.x_names, label)) plot.x_names.push_back(label);
    x = static_cast<double>(std::ranges::find(plot.x_names, label) - plot.x_names.begin());
    plot.style = Plot::Style::points;
  }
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
  const auto map_of = [&](int x, int y) {
    return ReportedMap{data.inputs[x].name, data.inputs[y].name, column_at(data.x, x, rows),
                       column_at(data.x, y, rows)};
  };
  if (const auto places = places_of(data.inputs); !places.empty())
    report.places = map_of(places[0][1], places[0][0]);
  if (partition.size() > 0)
    report.map = report.places || axes.size() < 2 ? report.places : map_of(axes[0], axes[1]);
  if (const auto dates = moments_of(data.inputs); !dates.empty()) {
    report.dates = {data.inputs[dates[0]].name, column_at(data.x, dates[0], rows)};
    std::ranges::transform(report.dates->across, report.dates->across.begin(), year_of);
  }
  return report;
}

Report::Pairs column_readings(const Model& model) {
  Report::Pairs columns;
  for (const ColumnFormat& target : model.schema.targets)
    columns.emplace_back(target.name, target_text(*model.task));
  for (const Input& input : model.schema.inputs) {
    if (input.score == 0) columns.emplace_back(input.column(), describe(input));
  }
  for (const auto& [name, why] : model.record.left_out)
    columns.emplace_back(name, "left out: " + why);
  return columns;
}

void describe_model(const Model& model, const Score& score, Report& report) {
  report.columns = column_readings(model);
  for (const auto& [weight, settings] : model.record.members)
    report.members.emplace_back(fmt::format("{:.0f}%", 100 * weight), settings_text(settings));
  for (int i = 0; i < model.network->partition()->size() && i < 40; ++i)
    report.rules.emplace_back(model.part_names()[i], model.part_rule(i));
  for (const Record::Effect& effect : model.record.effects)
    add_effect(effect, model, report.effects);
  if (score.baseline) report.plain_error = score.baseline->named(model.task->main_metric());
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

std::string settings_text(const Json& settings) {
  const Json unremarkable = {{"family", "dense"}, {"depth", 1}, {"power", 1.0}, {"trend", true}};
  std::vector<std::string> words;
  for (const char* key :
       {"family",  "rate",         "height", "s",      "depth",   "epochs", "input-dropout",
        "dropout", "weight-decay", "bins",   "leaves", "penalty", "waves",  "grid",
        "codes",   "means",        "pairs",  "power",  "trend",   "linear"}) {
    const Json value = settings.value(key, Json());
    const Json usual = unremarkable.value(key, value.is_boolean() ? Json(false) : Json(0));
    if (!value.is_null() && value != usual)
      words.push_back(fmt::format("{} {}", key,
                                  value.is_number_float()
                                      ? fmt::format("{:.3g}", value.get<double>())
                                      : plain_text(value)));
  }
  if (settings.contains("columns"))
    words.push_back(fmt::format("{} columns", settings["columns"].size()));
  return fmt::format("{}", fmt::join(words, ", "));
}

std::string plain_text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace architope
