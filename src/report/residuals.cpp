#include <algorithm>

#include "report/markup.h"
#include "report/panel.h"
#include "report/sections.h"

namespace architope::report_detail {
namespace {

constexpr const char* residual_label = "actual − predicted";

std::vector<double> residuals_of(const Report& report, const ReportedModel& model) {
  std::vector<double> residuals(report.actual.size());
  std::ranges::transform(report.actual, model.predicted, residuals.begin(), std::minus{});
  return residuals;
}

/// The outline of a histogram over [-reach, reach], in percent of all rows.
Series residual_histogram(const Report& report, const ReportedModel& model, double reach) {
  // An odd count centres a bin on zero.
  const int bins = std::clamp(static_cast<int>(std::sqrt(report.actual.size())), 5, 41) | 1;
  const double width = 2 * reach / bins;
  std::vector<double> shares(bins);
  for (const double residual : residuals_of(report, model)) {
    const double bin = (residual + reach) / width;
    if (bin >= 0 && bin < bins) shares[static_cast<int>(bin)] += 100.0 / report.actual.size();
  }
  Series outline{model.name, {}, {}};
  for (int bin = 0; bin < bins; ++bin) {
    outline.x.insert(outline.x.end(), {bin * width - reach, (bin + 1) * width - reach});
    outline.y.insert(outline.y.end(), 2, shares[bin]);
  }
  return outline;
}

}  // namespace

std::string predictions_section(const Report& report, Ranking ranking) {
  if (ranking.empty()) return "";
  std::vector<Plot> plots;
  plots.reserve(report.models.size());
  for (const ReportedModel& model : report.models) {
    plots.push_back({.title = model.name,
                     .x_label = "actual " + report.target,
                     .y_label = "predicted",
                     .series = {{"", report.actual, model.predicted}},
                     .style = Plot::Style::points,
                     .guide = Plot::Guide::diagonal});
  }
  return section(
      "Predicted against actual",
      inline_figures(plots) +
          note("Of many rows, a scatter plot shows a sample, with its lowest and highest "
               "points. Every figure in a table is from all rows."));
}

std::string residuals_section(const Report& report, Ranking ranking) {
  if (ranking.empty()) return "";
  const ReportedModel& best = *ranking[0].model;
  std::vector<Plot> plots{{.title = best.name,
                           .x_label = "predicted " + report.target,
                           .y_label = residual_label,
                           .series = {{"", best.predicted, residuals_of(report, best)}},
                           .style = Plot::Style::points,
                           .guide = Plot::Guide::zero}};
  // The tails would otherwise squeeze the bulk into one bin.
  const double reach = 5 * ranking[0].errors.mae();
  if (reach > 0) {
    Plot histogram{"Distribution, to 5 times the MAE", residual_label, "% of rows", {}};
    for (const ReportedModel& model : report.models) {
      histogram.series.push_back(residual_histogram(report, model, reach));
    }
    plots.push_back(std::move(histogram));
  }
  return section("Residuals", inline_figures(plots));
}

}  // namespace architope::report_detail
