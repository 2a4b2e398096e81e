#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "report/markup.h"
#include "report/panel.h"
#include "report/sections.h"

namespace architope::report_detail {
namespace {

using Trials = std::vector<const ReportedTrial*>;

/// NaN unless the whole text is a number.
double setting_number(const std::string& text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && end == text.data() + text.size() ? value : NAN;
}

bool spans_decades(Range range) { return range.low > 0 && range.high >= 20 * range.low; }

Plot setting_plot(const Trials& trials, const std::string& setting,
                  const std::set<std::string>& values) {
  Plot plot{setting, "", "held-out error", {}, Plot::Style::points};
  if (!std::ranges::all_of(values, [](auto& text) { return drawable(setting_number(text)); })) {
    plot.x_names.assign(values.begin(), values.end());
  }
  std::map<std::string, Series> by_part;
  Range xs, errors;
  for (const ReportedTrial* trial : trials) {
    // Every part has a series, so that its colour is the same in every plot.
    Series& series = by_part[trial->part];
    const auto value = trial->settings.find(setting);
    if (value == trial->settings.end()) continue;
    double x = setting_number(value->second);
    if (!plot.x_names.empty()) {
      // Steps of the golden ratio spread the points of a category evenly across it.
      const double jitter = 0.4 * std::fmod(0.618 * series.x.size() + 0.5, 1) - 0.2;
      x = std::ranges::lower_bound(plot.x_names, value->second) - plot.x_names.begin() + jitter;
    }
    series.x.push_back(x);
    series.y.push_back(trial->error);
    xs.include(x);
    errors.include(trial->error);
  }
  plot.log_x = plot.x_names.empty() && spans_decades(xs);
  plot.log_y = spans_decades(errors);
  for (auto& [part, series] : by_part) {
    if (by_part.size() > 1) series.name = part;
    plot.series.push_back(std::move(series));
  }
  return plot;
}

std::string trials_of_model(const std::string& model, const Trials& trials) {
  std::map<std::string, std::set<std::string>> values_by_setting;
  std::size_t diverged = 0;
  for (const ReportedTrial* trial : trials) {
    for (const auto& [setting, value] : trial->settings) values_by_setting[setting].insert(value);
    diverged += !std::isfinite(trial->error);
  }
  std::vector<Plot> plots;
  for (const auto& [setting, values] : values_by_setting) {
    if (values.size() > 1) plots.push_back(setting_plot(trials, setting, values));
  }
  if (plots.empty()) return "";
  const std::string losses =
      diverged > 0 ? fmt::format("; not drawn: {} that diverged", count_text(diverged)) : "";
  return fmt::format("<h3>{}</h3>{}{}", escaped(model),
                     note(count_text(trials.size(), "trial") + losses + "."),
                     inline_figures(plots));
}

}  // namespace

std::string search_section(const Report& report) {
  std::map<std::string, Trials> by_model;
  for (const ReportedTrial& trial : report.trials) by_model[trial.model].push_back(&trial);
  std::string body;
  for (const auto& [model, trials] : by_model) body += trials_of_model(model, trials);
  return section("The search", body);
}

}  // namespace architope::report_detail
