#include "workflow/summaries.h"

#include <fmt/ranges.h>

#include "report/markup.h"
#include "report/statistics.h"
#include "workflow/reports.h"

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

/// The settings that tell candidates apart.
std::string settings_text(const Json& settings) {
  const Json unremarkable = {{"family", "dense"}, {"depth", 1}, {"power", 1.0}, {"trend", true}};
  std::vector<std::string> words;
  for (const char* key :
       {"family", "rate", "height", "s", "depth", "epochs", "input-dropout", "dropout",
        "weight-decay", "bins", "waves", "codes", "means", "power", "trend", "linear"}) {
    const Json value = settings.value(key, Json());
    const Json usual = unremarkable.value(key, value.is_boolean() ? Json(false) : Json(0));
    if (!value.is_null() && value != usual)
      words.push_back(fmt::format("{} {}", key, plain_text(value)));
  }
  if (settings.contains("columns"))
    words.push_back(fmt::format("{} columns", settings["columns"].size()));
  return fmt::format("{}", fmt::join(words, ", "));
}

// By value: a key that a copy lacks is null, where a constant object has no answer.
std::string metrics_text(Json metrics) {
  std::string text = fmt::format(
      "MAE {}, RMSE {}, MAPE {}%, R2 {}, bias {}", figure(metrics["mae"]), figure(metrics["rmse"]),
      figure(metrics["mape"]), figure(metrics["r2"]), figure(metrics["bias"]));
  if (metrics["zero_targets"] > 0) {
    text += fmt::format(" (MAPE leaves out {} zero targets)", metrics["zero_targets"].dump());
  }
  text += "\n";
  const Json targets = metrics.value("targets", Json::object());
  for (const auto& [name, own] : targets.items())
    text += fmt::format("  {}: {}", name, metrics_text(own));
  return text;
}

std::string bias_advice(Json metrics, const std::string& loss) {
  if (loss != "mae" || !metrics["bias"].is_number() || !(metrics.value("mean", 0.0) > 0)) return {};
  const double bias = metrics["bias"], share = -bias / metrics["mean"].get<double>();
  const double noise = metrics["rmse"].get<double>() / std::sqrt(metrics["rows"].get<double>());
  if (share < 0.01 || -bias < 2 * noise) return {};
  return fmt::format(
      "The predictions are medians, and their total is {:.1f}% too low. For totals, fit "
      "with --loss mse.\n",
      100 * share);
}

std::string importance_text(const Json& importance) {
  std::vector<std::pair<double, std::string>> ranked;
  for (const auto& [name, rise] : importance.items()) ranked.emplace_back(rise, name);
  std::ranges::sort(ranked, std::greater());
  std::vector<std::string> words;
  for (const auto& [rise, name] : ranked) {
    if (words.size() < 6 && rise > 0) words.push_back(fmt::format("{} {}", name, figure(rise)));
  }
  return fmt::format("{}", fmt::join(words, ", "));
}

std::string parts_text(const Json& parts, bool full) {
  constexpr std::size_t kMostShown = 40;
  Cells table = {{"part", "rows", "f_0 error", "error", "gain", "uses", "rule"}}, importance;
  for (const Json& part : parts) {
    if (part.value("rows", 1) == 0) continue;
    if (!full && table.size() > kMostShown) break;
    const Json none, before = part.value("global_error", none), after = part.value("error", none);
    const bool scored = before.is_number() && after.is_number() && before > 0;
    table.push_back(
        {part["name"], figure(part.value("rows", none)), figure(before), figure(after),
         scored ? fmt::format("{:.1f}%", 100 * (1 - after.get<double>() / before.get<double>()))
                : "-",
         part.value("uses", ""), part["rule"]});
    if (part.contains("importance"))
      importance.push_back({part["name"], importance_text(part["importance"])});
  }
  std::string text = parts.size() > 1 ? "\n" + aligned(table, "l    ll") : "";
  if (!full && parts.size() > kMostShown + 1) text += "  `inspect` lists the other parts.\n";
  if (full && !importance.empty())
    text += "\nRise in MAE when a column is shuffled:\n" + aligned(importance, "ll");
  return text;
}

}  // namespace

std::string json_text(const Json& value) {
  return value.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string comparison_summary(const std::vector<ComparedModel>& models, const Options& options) {
  Cells table = {
      {"model", "test MAE", "MAPE", "MSE", "train MAE", "MAPE", "MSE", "T-time", "P-time"}};
  Cells winners;
  std::string notes;
  for (const ComparedModel& model : models) {
    auto& row = table.emplace_back(1, model.name);
    for (const Metrics& metrics : {model.test, model.train}) {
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
      notes += fmt::format("{}: test MAE over {} seeds is {} +/- {}.\n", model.name,
                           model.repeats.size(), figure(mean / options.unit),
                           figure(deviation / options.unit));
    }
  }
  if (options.unit != 1) notes += fmt::format("Errors are in units of {}.\n", options.unit);
  return aligned(table) + "\n" + notes +
         (winners.empty() ? "" : "\nWinners:\n" + aligned(winners, "lll")) +
         fmt::format("\nThe report is {}.\n",
                     (std::filesystem::path(options.out) / "report.html").string());
}

std::string model_summary(const Json& inspection, bool full) {
  Cells columns;
  for (const Json& target : inspection["schema"]["targets"])
    columns.push_back({target["name"], "target"});
  for (const Json& input : inspection["schema"]["inputs"])
    columns.push_back({input["name"], input["read_as"]});
  const Json left_out = inspection.value("left_out", Json::object());
  for (const auto& [name, why] : left_out.items())
    columns.push_back({name, "left out: " + plain_text(why)});
  std::string text = "Columns:\n" + aligned(columns, "ll");
  if (!left_out.empty()) text += "--numeric or --categorical keeps a column that is left out.\n";

  Cells settings;
  for (Json& member : inspection.value("members", Json::array())) {
    settings.push_back({"weight " + figure(member["weight"]), settings_text(member["settings"])});
  }
  const Json chosen = inspection.value("chosen", Json::object());
  for (const auto& [part, winner] : chosen.items())
    settings.push_back({part, settings_text(winner)});
  if (full && !settings.empty()) text += "\nNetworks:\n" + aligned(settings, "ll");
  if (inspection.contains("remarks")) text += "\n";
  for (const Json& remark : inspection.value("remarks", Json::array()))
    text += plain_text(remark) + "\n";
  text += parts_text(inspection["parts"], full);

  for (const auto& [key, title] : {std::pair("error", "Estimated error"),
                                   {"latest", "On the latest period"},
                                   {"test", "On the test rows"}}) {
    if (!inspection.contains(key)) continue;
    const Json& metrics = inspection[key];
    text += fmt::format("\n{}: {}", title, metrics_text(metrics));
    if (metrics.contains("method")) text += fmt::format("  {}\n", plain_text(metrics["method"]));
    if (key == std::string_view("error"))
      text += bias_advice(metrics, inspection.value("loss", ""));
  }
  return text;
}

std::string evaluation_summary(const Json& evaluation) {
  const bool intervals = evaluation.contains("coverage");
  Cells table = {{"part", "rows", "MAE", "RMSE", "bias", intervals ? "coverage" : "",
                  intervals ? "width" : ""}};
  const auto add = [&](const std::string& name, const Json& own) {
    table.push_back({name, own["rows"].dump(), figure(own["mae"]), figure(own["rmse"]),
                     figure(own["bias"]),
                     intervals ? fmt::format("{:.1f}%", 100 * own["coverage"].get<double>()) : "",
                     intervals ? figure(own["width"]) : ""});
  };
  for (const auto& [name, own] : evaluation["parts"].items()) add(name, own);
  if (evaluation["parts"].size() > 1) add("all parts", evaluation);
  return fmt::format("{}{}\n{}\nComposite norm {}, local metric {}, worst part's MAE {} ({}).\n",
                     metrics_text(evaluation), bias_advice(evaluation, evaluation["loss"]),
                     aligned(table), figure(evaluation["composite_norm"]),
                     figure(evaluation["local_metric"]), figure(evaluation["worst_part_mae"]),
                     plain_text(evaluation["worst_part"]));
}

std::string refit_summary(const Refit& refit) {
  Cells table = {{"part", "rows", "old error", "new error", "result"}};
  for (const Refit::Part& part : refit.parts) {
    table.push_back({part.name, std::to_string(part.rows), figure(part.old_error),
                     figure(part.new_error),
                     part.replaced ? "replaced" : "the old network is kept"});
  }
  return aligned(table, "l   l") +
         "Errors are on rows of the new table that the new network did not train on.\n";
}

std::string export_summary(const Model& model, double interval) {
  Cells table = {{"input", "type", "values"}};
  for (const Input& input : model.schema.inputs) {
    const std::size_t shown = std::min<std::size_t>(input.levels.size(), 50);
    std::string values = input.kind == ColumnKind::date   ? "Unix seconds"
                         : input.kind == ColumnKind::time ? "seconds after midnight"
                                                          : "";
    if (shown > 0)
      values = fmt::format("{:?}", fmt::join(std::span(input.levels).first(shown), ", "));
    if (shown < input.levels.size())
      values += fmt::format(" and {} more (see inspect --json)", input.levels.size() - shown);
    table.push_back({input.name, input.kind == ColumnKind::text ? "string" : "float64", values});
  }
  return aligned(table, "lll") +
         "A missing number is NaN, and a missing label is \"\". Labels must match exactly.\n" +
         (model.intervals.spread && interval > 0
              ? fmt::format("Its intervals have a coverage of {}.\n", interval)
              : "");
}

}  // namespace architope
