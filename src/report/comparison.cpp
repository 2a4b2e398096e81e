#include <fmt/format.h>

#include <algorithm>

#include "report/markup.h"
#include "report/sections.h"
#include "task/curves.h"

namespace architope::report_detail {
namespace {

std::string repeats_text(std::span<const double> repeats) {
  if (repeats.size() < 2) return number_text(NAN);
  const auto [mean, deviation] = spread_of(repeats);
  return fmt::format("{}<small>± {}</small><small>{}</small>", number_text(mean),
                     number_text(deviation), count_text(repeats.size(), "seed"));
}

double accuracy_of(const Report& report, const ReportedModel& model) {
  const TrueClasses truth{report.actual, report.weights};
  double right = 0, all = 0;
  for (std::size_t row = 0; row < report.actual.size(); ++row) {
    all += truth.weight(row);
    if (model.predicted[row] == report.actual[row]) right += truth.weight(row);
  }
  return right / all;
}

std::string left_out_note(const ReportedModel& model, std::size_t rows) {
  if (rows == 0) return "";
  return note(fmt::format("{}: {} left out, where the target or the prediction is not finite.",
                          escaped(model.name), count_text(rows, "row")));
}

}  // namespace

std::string gain_text(const Gain& gain) {
  if (!std::isfinite(gain.value)) return "";
  const char* const tone = !gain.beyond_noise() ? "noise" : gain.value > 0 ? "better" : "worse";
  const std::string interval =
      std::isnan(gain.low)
          ? "too few rows"
          : fmt::format("{}&nbsp;to {}", percent_text(gain.low), percent_text(gain.high));
  return fmt::format("<span class='{}'>{}</span><small class='interval'>{}</small>", tone,
                     signed_percent_text(gain.value), interval);
}

std::string comparison_section(const Report& report) {
  const auto& models = report.models;
  if (models.empty()) return "";
  const bool timed = std::ranges::any_of(models, [](auto& m) { return m.seconds.has_value(); });
  const bool repeated = std::ranges::any_of(models, [](auto& m) { return m.repeats.size() > 1; });
  const bool own = !report.loss.empty(), numbers = report.classes.empty();
  const auto rows = all_rows(report.actual.size());

  std::string body, notes;
  for (const ReportedModel& model : models) {
    const ErrorSums errors = error_sums(truth_of(report), predicted_by(model), rows);
    const Gains gains =
        &model == &models.front()
            ? Gains{}
            : paired_gains(truth_of(report), predicted_by(models[0]), predicted_by(model), rows);
    const auto add = [&](const std::string& text, const Gain& gain = {}) {
      body += "<td>" + text + gain_text(gain) + "</td>";
    };
    body += "<tr><th>" + escaped(model.name) + "</th>";
    if (own) add(number_text(errors.loss()), gains.loss);
    if (numbers) {
      add(number_text(errors.mae()), gains.mae);
      add(percent_text(errors.mape()), gains.mape);
      add(number_text(errors.rmse()), gains.rmse);
    } else {
      add(number_text(mean_auc(model.probabilities, {report.actual, report.weights})));
      add(percent_text(accuracy_of(report, model)));
    }
    if (timed) body += "<td>" + seconds_text(model.seconds.value_or(NAN)) + "</td>";
    if (repeated) body += "<td>" + repeats_text(model.repeats) + "</td>";
    body += "</tr>\n";
    notes += left_out_note(model, rows.size() - static_cast<std::size_t>(errors.rows));
  }

  std::string header = "<th>Model</th>";
  if (own)
    header += fmt::format("<th>{:c}{}</th>", report.loss[0] - 'a' + 'A', report.loss.substr(1));
  header += numbers ? "<th>MAE</th><th>MAPE</th><th>RMSE</th>" : "<th>AUC</th><th>Accuracy</th>";
  std::string key = fmt::format("On {}.", count_text(rows.size(), "row"));
  if (models.size() > 1) {
    key += fmt::format(
        " Under each error is the gain, the share of the error of {} that the model removes, and "
        "its 95% interval by a paired bootstrap over rows. A grey gain is within noise.",
        escaped(models[0].name));
  }

  if (timed) header += "<th>CPU time</th>";
  if (repeated) {
    header += "<th>" + report.importance_in + " over seeds</th>";
    key += " Over seeds: the mean ± the standard deviation.";
  }
  if (const auto zeros = std::ranges::count(report.actual, 0.0); zeros > 0 && numbers) {
    key += fmt::format(" MAPE leaves out {} with a target of zero.", count_text(zeros, "row"));
  }
  return section(models.size() > 1 ? "Comparison" : "Error",
                 table(header, body) + note(key) + notes);
}

}  // namespace architope::report_detail
