#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "report/markup.h"
#include "report/panel.h"
#include "report/sections.h"
#include "task/curves.h"

namespace architope::report_detail {
namespace {

constexpr std::size_t most_plotted_classes = 6, most_curve_points = 300;

using Confusion = std::vector<std::vector<double>>;

std::string confusion_table(const Report& report, const Confusion& confusion) {
  std::string header = "<th>Actual</th>", body;
  for (std::size_t k = 0; k < confusion.size(); ++k) {
    header += "<th>" + escaped(report.classes[k]) + "</th>";
    body += "<tr><th>" + escaped(report.classes[k]) + "</th>";
    const double all = std::reduce(confusion[k].begin(), confusion[k].end());
    for (const double rows : confusion[k]) {
      body +=
          fmt::format("<td>{}<small>{}</small></td>",
                      report.weights.empty() ? count_text(std::lround(rows)) : number_text(rows),
                      percent_text(rows / all));
    }
    body += "</tr>\n";
  }
  return table(header, body) +
         note("The rows of each actual class, by the class that was predicted.");
}

/// The second of two classes, or else the commonest few.
std::vector<int> plotted_classes(const Confusion& confusion) {
  if (confusion.size() == 2) return {1};
  std::vector<int> classes(confusion.size());
  std::iota(classes.begin(), classes.end(), 0);
  std::ranges::stable_sort(classes, std::greater(), [&](int k) {
    return std::reduce(confusion[k].begin(), confusion[k].end());
  });
  return {classes.begin(), classes.begin() + std::min(classes.size(), most_plotted_classes)};
}

Series thinned(const std::string& name, const Curve& curve) {
  Series series{name};
  const std::size_t size = curve.x.size(), count = std::min(size, most_curve_points);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t at = count > 1 ? i * (size - 1) / (count - 1) : 0;
    series.x.push_back(curve.x[at]);
    series.y.push_back(curve.y[at]);
  }
  return series;
}

}  // namespace

std::string classes_section(const Report& report, Ranking ranking) {
  if (ranking.empty()) return "";
  const ReportedModel& best = *ranking[0].model;
  const TrueClasses truth{report.actual, report.weights};
  const Confusion confusion =
      confusion_of(best.predicted, truth, static_cast<int>(report.classes.size()));
  std::vector<Plot> plots = {
      {"ROC curve", "share of the other rows taken for the class", "share of the class found"},
      {"Calibration", "predicted probability", "share that has the class"}};
  for (Plot& plot : plots) plot.guide = Plot::Guide::diagonal;
  for (const int k : plotted_classes(confusion)) {
    const std::string& name = report.classes[k];
    plots[0].series.push_back(thinned(name, roc_curve(best.probabilities[k], truth, k)));
    plots[1].series.push_back(thinned(name, calibration_curve(best.probabilities[k], truth, k)));
    if (report.classes.size() > 2) continue;
    for (Plot& plot : plots) plot.title += " for " + name;
  }
  return section(
      ranking.size() > 1 ? "Classes, by " + escaped(best.name) : "Classes",
      confusion_table(report, confusion) + inline_figures(plots) +
          note("The further the ROC curve is above the diagonal, the better the rows are ranked. "
               "Probabilities that come true lie on the diagonal of the calibration plot."));
}

}  // namespace architope::report_detail
