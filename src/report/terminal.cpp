#include "report/terminal.h"

#include <fmt/ranges.h>

#include <ranges>

#include "base/message.h"
#include "base/text.h"
#include "model/explain.h"
#include "report/from_model.h"
#include "report/markup.h"
#include "report/statistics.h"

namespace architope {
namespace {

using report_detail::seconds_text;
using Cells = std::vector<std::vector<std::string>>;

/// Columns in line; those where `left` has an 'l' are set to the left.
std::string aligned(const Cells& rows, std::string_view left = "l") {
  const auto length = report_detail::character_count;
  std::vector<std::size_t> widths(rows[0].size());
  for (const auto& row : rows) {
    for (std::size_t j = 0; j < row.size(); ++j) widths[j] = std::max(widths[j], length(row[j]));
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t j = 0; j < row.size(); ++j) {
      const std::string gap(widths[j] - length(row[j]), ' ');
      text += "  " + (j < left.size() && left[j] == 'l' ? row[j] + gap : gap + row[j]);
    }
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

std::string figure(const Json& value) {
  if (!value.is_number() || !std::isfinite(value.get<double>())) return "-";
  const double number = value, size = std::abs(number);
  return size >= 1e4 && size < 1e9 ? fmt::format("{:.0f}", number) : fmt::format("{:.4g}", number);
}

std::string percent(double share) {
  return std::isfinite(share) ? fmt::format("{:.1f}%", 100 * share) : "-";
}

std::string metrics_text(const Metrics& metrics, const Task& task) {
  std::vector<std::string> words, levels;
  for (const auto& [name, value] : metrics.own) {
    if (name.starts_with("below_")) {
      levels.push_back(fmt::format("{} for {}", percent(value), name.substr(6)));
      continue;
    }
    words.insert(name == task.main_metric() ? words.begin() : words.end(),
                 metric_title(name) + " " + figure(value));
  }
  if (task.classes().empty()) {
    words.push_back(fmt::format("MAE {}, RMSE {}, MAPE {}%, R2 {}, bias {}", figure(metrics.mae),
                                figure(metrics.rmse), figure(metrics.mape), figure(metrics.r2),
                                figure(metrics.bias)));
  }
  std::string text = fmt::format("{}", fmt::join(words, ", "));
  if (metrics.zero_targets > 0)
    text += fmt::format(" (MAPE leaves out {} zero targets)", metrics.zero_targets);
  if (!levels.empty())
    text += fmt::format("\n  Targets at or below each quantile: {}.", fmt::join(levels, ", "));
  return text + "\n";
}

std::string score_text(const Score& score, const Task& task) {
  std::string text = metrics_text(score.all, task);
  if (score.baseline) {
    const std::string name = task.main_metric();
    const double plain = score.baseline->named(name),
                 by_chance = std::max(0.02, 1 / std::sqrt(score.all.rows));
    const bool useless = !(score.all.named(name) < (1 - by_chance) * plain);
    text += fmt::format("  {} for all these rows would have {} {}{}.\n",
                        task.classes().empty() ? "One value" : "The same probabilities",
                        metric_title(name), figure(plain),
                        useless ? ", so the model adds little or nothing" : "");
  }
  for (const auto& [name, own] : score.targets)
    text += fmt::format("  {}: {}", name, metrics_text(own, task));
  return text;
}

std::string confusion_text(const Metrics& metrics, const Names& classes) {
  constexpr std::size_t kMostShown = 20;
  if (classes.empty() || classes.size() > kMostShown) return {};
  Cells table = {{"actual \\ predicted"}};
  for (std::size_t k = 0; k < classes.size(); ++k) {
    table[0].push_back(classes[k]);
    auto& row = table.emplace_back(1, classes[k]);
    for (const double rows : metrics.confusion.at(k)) row.push_back(figure(rows));
  }
  return "\n" + aligned(table);
}

std::string bias_advice(const Score& score, const Task& task) {
  const Metrics& metrics = score.all;
  const double share = -metrics.bias / score.mean, noise = metrics.rmse / std::sqrt(metrics.rows);
  if (task.traits().level != 0.5 ||
      !(score.mean > 0 && share >= 0.01 && -metrics.bias >= 2 * noise))
    return {};
  return message(
      "The predictions are medians, and their total is {:.1f}% too low. For totals, fit "
      "with --loss {}.\n",
      100 * share, "mse");
}

std::string importance_text(const std::map<std::string, double>& importance) {
  std::vector<std::pair<double, std::string>> ranked;
  ranked.reserve(importance.size());
  for (const auto& [name, rise] : importance) ranked.emplace_back(rise, name);
  std::ranges::sort(ranked, std::greater());
  std::vector<std::string> words;
  for (const auto& [rise, name] : ranked) {
    if (words.size() < 6 && rise > 0) words.push_back(fmt::format("{} {}", name, figure(rise)));
  }
  return fmt::format("{}", fmt::join(words, ", "));
}

std::string parts_text(const Model& model, bool full) {
  constexpr std::size_t kMostShown = 40;
  Cells table = {{"part", "rows", "f_0 error", "error", "gain", "uses", "rule"}}, importance;
  const auto names = model.part_names();
  for (int i = 0; i < names.size() && (full || table.size() <= kMostShown); ++i) {
    if (i >= model.record.parts.size()) {
      table.push_back({names[i], "-", "-", "-", "-", "", model.part_rule(i)});
      continue;
    }
    const Record::Part& part = model.record.parts[i];
    if (part.rows == 0) continue;
    const double before = part.f0_error.value_or(NAN), after = part.error.value_or(NAN);
    table.push_back({names[i], figure(part.rows), figure(before), figure(after),
                     percent(1 - after / before), part.uses, model.part_rule(i)});
    if (!part.importance.empty())
      importance.push_back({names[i], importance_text(part.importance)});
  }
  std::string text = names.size() > 1 ? "\n" + aligned(table, "l    ll") : "";
  if (!full && names.size() > kMostShown + 1) text += "  `inspect` lists the other parts.\n";
  if (full && !importance.empty())
    text += fmt::format("\nRise in {} when a column is shuffled:\n{}",
                        metric_title(importance_metric(*model.task)), aligned(importance, "ll"));
  return text;
}

std::string effects_text(const Model& model) {
  static constexpr std::array kBars = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  Cells table = {{"column", "part", "from", "to", "curve", "lowest", "highest"}};
  for (const auto& [column, part, values, predictions] : model.record.effects) {
    const Input& input = model.schema.inputs[input_index(model.schema.inputs, column)];
    const auto shown = [&](double value) {
      return input.kind == ColumnKind::number ? figure(value) : format_value(input, value);
    };
    const auto [low, high] = std::ranges::minmax(predictions);
    std::string curve;
    for (const double y : predictions)
      curve += kBars.at(high > low ? std::lround(7 * (y - low) / (high - low)) : 0);
    table.push_back({column, part, shown(values.front()), shown(values.back()), curve, figure(low),
                     figure(high)});
  }
  return table.size() == 1
             ? ""
             : "\nThe mean prediction as one column changes:\n" + aligned(table, "ll  l");
}

/// Sets an evaluation beside the model's own estimate.
std::string change_text(const Json& evaluation, const Score& score) {
  if (!evaluation.contains("at_training")) return {};
  const Json& then = evaluation["at_training"];
  Names parts;
  for (const auto& [name, own] : evaluation["parts"].items()) {
    if (own.value("/at_training/worse"_json_pointer, false)) parts.push_back(name);
  }
  std::string text = fmt::format("  At training its {} was {}. ", metric_title(then["metric"]),
                                 figure(then["error"]));
  text += then["worse"] == true ? "It is worse now, beyond noise."
                                : "It is no worse now, within noise.";
  if (!parts.empty() && evaluation["parts"].size() > 1)
    text += fmt::format(" Worse parts: {}.", fmt::join(parts, ", "));
  if (evaluation.contains("interval")) {
    const double asked = evaluation["interval"], found = evaluation["coverage"];
    const bool short_of = found < asked - 3 * std::sqrt(asked * (1 - asked) / score.all.rows);
    text += fmt::format("\n  Its coverage is {}, for {} at training{}.", percent(found),
                        percent(asked), short_of ? ", which is too low to be noise" : "");
  }
  if (then["worse"] != true) return text + "\n";
  if (std::abs(score.all.bias) > score.all.mae / 2 && score.mean > 0) {
    text += fmt::format("\n  The predictions are {} too {}.",
                        percent(std::abs(score.all.bias) / score.mean),
                        score.all.bias < 0 ? "low" : "high");
  }
  return text + "\n  `refit` updates a model from recent rows.\n";
}

std::string decisions_text(const std::vector<Decision>& decisions) {
  Cells table = {{"whether to", "for", "gain", "standard errors", "answer"}};
  for (const auto& [question, subject, gain, errors, taken] : decisions) {
    table.push_back(
        {question, subject, percent(gain), fmt::format("{:.1f}", errors), taken ? "yes" : "no"});
  }
  return decisions.empty() ? "" : "\nDecided on held-out rows:\n" + aligned(table, "ll  l");
}

}  // namespace

std::string json_text(const Json& value) {
  return value.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string comparison_summary(const std::vector<ComparedModel>& models, const Options& options) {
  const Task& task = *models.at(0).model.task;
  const bool classes = !task.classes().empty();
  const std::string repeated = importance_metric(task);
  const double unit = repeated == "mae" ? options.unit : 1;
  Cells table = {
      {"model", "test MAE", "MAPE", "MSE", "train MAE", "MAPE", "MSE", "T-time", "P-time"}};
  if (classes)
    table = {{"model", "test log loss", "AUC", "accuracy", "train log loss", "AUC", "accuracy",
              "T-time", "P-time"}};
  const bool own = !classes && models[0].test.own.contains(task.main_metric());
  if (own) table[0].insert(table[0].begin() + 1, "test " + metric_title(task.main_metric()));
  Cells winners;
  std::string notes;
  for (const ComparedModel& model : models) {
    auto& row = table.emplace_back(1, model.name);
    if (own) row.push_back(figure(model.test.named(task.main_metric())));
    for (const Metrics& metrics : {model.test, model.train}) {
      if (classes) {
        for (const char* name : {"log_loss", "auc", "accuracy"})
          row.push_back(figure(metrics.named(name)));
        continue;
      }
      row.insert(row.end(), {figure(metrics.mae / options.unit), figure(metrics.mape),
                             figure(metrics.mse / options.unit / options.unit)});
    }
    row.insert(row.end(),
               {seconds_text(model.total_seconds), seconds_text(model.parallel_seconds)});
    for (const auto& [part, settings] : model.chosen.items()) {
      if (model.chosen.is_object()) winners.push_back({model.name, part, settings_text(settings)});
    }
    if (model.fallback_seconds > 0) {
      notes +=
          fmt::format("{}: f_0 took {} more.\n", model.name, seconds_text(model.fallback_seconds));
    }
    if (model.repeats.size() > 1) {
      const auto [mean, deviation] = report_detail::spread_of(model.repeats);
      notes += fmt::format("{}: test {} over {} seeds is {} +/- {}.\n", model.name,
                           metric_title(repeated), model.repeats.size(), figure(mean / unit),
                           figure(deviation / unit));
    }
  }
  if (options.unit != 1) notes += fmt::format("Errors are in units of {}.\n", options.unit);
  return aligned(table) + "\n" + notes +
         (winners.empty() ? "" : "\nWinners:\n" + aligned(winners, "lll")) +
         fmt::format("\nThe report is {}.\n",
                     (std::filesystem::path(options.out) / "report.html").string());
}

std::string model_summary(const Model& model, bool full) {
  const Record& record = model.record;
  Cells columns;
  for (const auto& [name, reading] : column_readings(model)) columns.push_back({name, reading});
  std::string text = "Columns:\n" + aligned(columns, "ll");
  if (!record.left_out.empty())
    text += message("--numeric, --categorical or --text keeps a column that is left out.\n");

  Cells settings;
  for (const auto& [weight, own] : record.members)
    settings.push_back({"weight " + figure(weight), settings_text(own)});
  for (const auto& [part, winner] : record.chosen)
    settings.push_back({part, settings_text(winner)});
  if (full && !settings.empty()) text += "\nMembers:\n" + aligned(settings, "ll");
  if (full) text += decisions_text(record.decisions);
  if (!record.remarks.empty()) text += fmt::format("\n{}\n", fmt::join(record.remarks, "\n"));
  text += parts_text(model, full);
  if (full) text += effects_text(model);

  const auto add = [&](const char* title, const std::optional<Score>& score) {
    if (score) text += fmt::format("\n{}: {}", title, score_text(*score, *model.task));
    if (score && !score->method.empty()) text += fmt::format("  {}\n", score->method);
  };
  const bool dated = !record.latest_by.empty();
  add("Estimated error for new groups", record.new_groups);
  add("Estimated error for known groups", record.known_groups);
  if (!record.new_groups)
    add(dated ? "Estimated error between known dates" : "Estimated error", record.error);
  if (record.error) text += bias_advice(*record.error, *model.task);
  add(dated ? "Estimated error on later dates" : "On the latest period", record.latest);
  if (dated)
    text += message("  To tune for the future, pass --time {}.\n", quote(record.latest_by));
  add("On the test rows", record.test);
  return text;
}

std::string evaluation_summary(const Json& evaluation, const Task& task) {
  Json figures = evaluation;
  for (const char* key : {"parts", "coverage", "width", "composite_norm", "local_metric", "loss",
                          "worst_part", "worst_part_mae", "classes", "at_training", "interval"})
    figures.erase(key);
  const Score score = figures;
  const Names classes = task.classes();
  Names shown = classes.empty() ? Names{"mae", "rmse", "bias"} : Names{"auc", "accuracy"};
  if (std::ranges::count(shown, task.main_metric()) == 0)
    shown.insert(shown.begin(), task.main_metric());
  const bool intervals = evaluation.contains("coverage");
  Cells table = {{"part", "rows"}};
  std::ranges::transform(shown, std::back_inserter(table[0]), metric_title);
  if (intervals)
    table[0].insert(table[0].end(), {"coverage", classes.empty() ? "width" : "classes in a set"});
  const auto add = [&](const std::string& name, const Json& own) {
    auto& row = table.emplace_back(Names{name, own["rows"].dump()});
    for (const std::string& key : shown) row.push_back(figure(own[key]));
    if (intervals) row.insert(row.end(), {percent(own["coverage"]), figure(own["width"])});
  };
  for (const auto& [name, own] : evaluation["parts"].items()) add(name, own);
  if (evaluation["parts"].size() > 1) add("all parts", evaluation);
  // A bias that has come since training is no fault of medians.
  const bool stale = evaluation.value("/at_training/worse"_json_pointer, false);
  return score_text(score, task) + change_text(evaluation, score) +
         (stale ? "" : bias_advice(score, task)) + "\n" + aligned(table) +
         confusion_text(score.all, classes);
}

std::string refit_summary(const Refit& refit) {
  Cells table = {{"part", "rows", "old error", "new error", "result"}};
  for (const Refit::Part& part : refit.parts) {
    table.push_back({part.name, std::to_string(part.rows), figure(part.old_error),
                     figure(part.new_error),
                     part.replaced ? "replaced by " + part.uses : "the old network is kept"});
  }
  return aligned(table, "l   l") +
         "Errors are on rows of the new table that the new network did not train on.\n";
}

std::string export_summary(const Model& model, double interval) {
  constexpr std::size_t kMostShown = 30;
  const auto columns = inputs_by_column(model.schema.inputs);
  Cells table = {{"input", "type", "values"}};
  for (const auto& [name, own] : columns | std::views::take(kMostShown)) {
    const Input& input = model.schema.inputs[own[0]];
    std::string values = input.kind == ColumnKind::date        ? "Unix seconds"
                         : input.kind == ColumnKind::time      ? "seconds after midnight"
                         : input.words                         ? "text"
                         : input.unit.empty() || input.percent ? ""
                                                               : "in " + input.unit;
    if (!input.levels.empty())
      values = fmt::format("{} labels, such as {}", input.levels.size(), quote(input.levels[0]));
    table.push_back({name, reads_text(input) ? "string" : "float64", values});
  }
  if (columns.size() > kMostShown)
    table.push_back({fmt::format("and {} more", columns.size() - kMostShown), "", ""});
  return aligned(table, "lll") +
         "A missing number is NaN, and a missing label is \"\". `inspect --json` lists all "
         "labels.\n" +
         (model.intervals.spread && interval > 0
              ? fmt::format("Its {} have a coverage of {}.\n",
                            model.task->classes().empty() ? "intervals" : "sets of classes",
                            interval)
              : "");
}

}  // namespace architope
