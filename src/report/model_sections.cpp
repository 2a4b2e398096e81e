#include <fmt/format.h>

#include <algorithm>

#include "report/markup.h"
#include "report/panel.h"
#include "report/sections.h"

namespace architope::report_detail {
namespace {

/// The fifth of the rows that err most stand out, by the side that they err to.
Plot error_map(const Report& report, const ReportedModel& model) {
  const ReportedMap& map = *report.places;
  Plot plot{"Errors on the map",
            map.x_label,
            map.y_label,
            {{"close"}, {"too low"}, {"too high"}},
            Plot::Style::points};
  std::vector<double> sizes;
  sizes.reserve(report.actual.size());
  for (std::size_t row = 0; row < report.actual.size(); ++row)
    sizes.push_back(std::abs(model.predicted[row] - report.actual[row]));
  const auto large = sizes.begin() + static_cast<std::ptrdiff_t>(sizes.size() * 4 / 5);
  std::ranges::nth_element(sizes, large);
  for (std::size_t row = 0; row < report.actual.size(); ++row) {
    const double error = model.predicted[row] - report.actual[row];
    Series& series = plot.series[std::abs(error) <= *large ? 0 : error < 0 ? 1 : 2];
    series.x.push_back(map.x[row]);
    series.y.push_back(map.y[row]);
  }
  return plot;
}

Plot error_history(const Report& report, const ReportedModel& model) {
  const std::vector<double>& years = report.dates->across;
  std::vector<std::size_t> rows = all_rows(years.size());
  std::erase_if(rows, [&](std::size_t row) { return std::isnan(years[row]); });
  std::ranges::sort(rows, {}, [&](std::size_t row) { return years[row]; });
  Plot plot{"Errors over time",
            report.dates->label,
            report.target,
            {{"mean size"}, {"mean, predicted less actual"}}};
  plot.guide = Plot::Guide::zero;
  const std::size_t periods = std::min<std::size_t>(40, rows.size() / 20);
  for (std::size_t period = 0; period < periods; ++period) {
    const std::size_t first = period * rows.size() / periods,
                      last = (period + 1) * rows.size() / periods;
    double size = 0, bias = 0;
    for (const std::size_t row : std::span(rows).subspan(first, last - first)) {
      size += std::abs(model.predicted[row] - report.actual[row]);
      bias += model.predicted[row] - report.actual[row];
    }
    for (std::size_t k = 0; const double sum : {size, bias}) {
      plot.series[k].x.push_back(years[rows[(first + last) / 2]]);
      plot.series[k++].y.push_back(sum / static_cast<double>(last - first));
    }
  }
  return plot;
}

}  // namespace

std::string list_section(std::string_view heading, std::string_view columns,
                         const Report::Pairs& pairs) {
  std::string body;
  for (const auto& [name, text] : pairs)
    body += fmt::format("<tr><th>{}</th><td class='words'>{}</td></tr>\n", escaped(name),
                        escaped(text));
  return pairs.empty() ? "" : section(heading, table(columns, body));
}

std::string warnings_section(const Report& report) {
  std::string items;
  for (const std::string& warning : report.warnings) items += "<li>" + escaped(warning) + "</li>\n";
  return items.empty() ? "" : section("Warnings and notes", "<ul>" + items + "</ul>");
}

std::string effects_section(const Report& report) {
  if (report.effects.empty()) return "";
  return section(
      "What it learned",
      inline_figures(report.effects) +
          note("The mean prediction of a part's rows, as one column changes and the others stay."));
}

std::string whereabouts_section(const Report& report, Ranking ranking) {
  if (ranking.empty() || !report.classes.empty()) return "";
  std::vector<Plot> plots;
  if (report.places) plots.push_back(error_map(report, *ranking[0].model));
  if (report.dates && report.actual.size() >= 100)
    plots.push_back(error_history(report, *ranking[0].model));
  return section("Where it errs", inline_figures(plots));
}

}  // namespace architope::report_detail
