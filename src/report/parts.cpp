#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "report/markup.h"
#include "report/panel.h"
#include "report/sections.h"

namespace architope::report_detail {
namespace {

constexpr std::size_t most_listed_parts = 30;

struct PartRows {
  std::string name;
  std::vector<std::size_t> rows;
};

/// Those that have rows, the largest first.
std::vector<PartRows> parts_by_size(const Report& report) {
  std::vector<PartRows> parts(report.part_names.size());
  for (std::size_t i = 0; i < parts.size(); ++i) parts[i].name = report.part_names[i];
  for (std::size_t row = 0; row < report.part.size(); ++row) {
    const int part = report.part[row];
    if (part >= 0 && part < std::ssize(parts)) parts[part].rows.push_back(row);
  }
  std::erase_if(parts, [](const PartRows& part) { return part.rows.empty(); });
  std::ranges::stable_sort(parts, std::greater{}, [](auto& part) { return part.rows.size(); });
  return parts;
}

std::vector<PartRows> with_smallest_pooled(std::vector<PartRows> parts) {
  if (parts.size() <= most_listed_parts) return parts;
  constexpr std::size_t kept = most_listed_parts / 2;
  PartRows pool{"the other " + count_text(parts.size() - kept, "part"), {}};
  for (const PartRows& part : std::span(parts).subspan(kept)) {
    pool.rows.insert(pool.rows.end(), part.rows.begin(), part.rows.end());
  }
  parts.resize(kept);
  parts.push_back(std::move(pool));
  return parts;
}

double part_error(const Report& report, const ReportedModel& model, const PartRows& part) {
  return (error_sums(truth_of(report), predicted_by(model), part.rows).*measure_of(report).error)();
}

std::string parts_table(const Report& report, std::span<const PartRows> parts) {
  const ReportedModel& baseline = report.models.front();
  const bool alone = report.models.size() == 1;
  std::string header = "<th>Part</th><th>Rows</th>", body;
  for (const ReportedModel& model : report.models) header += "<th>" + escaped(model.name) + "</th>";
  if (alone) header += "<td></td>";
  Range errors;
  for (const PartRows& part : parts) errors.include(part_error(report, baseline, part));

  for (const PartRows& part : parts) {
    body +=
        fmt::format("<tr><th>{}</th><td>{}</td>", escaped(part.name), count_text(part.rows.size()));
    for (const ReportedModel& model : report.models) {
      const double error = part_error(report, model, part);
      const Gains gains = &model == &baseline
                              ? Gains{}
                              : paired_gains(truth_of(report), predicted_by(baseline),
                                             predicted_by(model), part.rows);
      body += fmt::format("<td>{}{}</td>", number_text(error),
                          gain_text(gains.*measure_of(report).gain));
      if (alone) body += bar_cell(error, errors.high);
    }
    body += "</tr>\n";
  }
  return table(header, body) +
         note("The " + measure_of(report).name +
              (alone ? " in each part."
                     : " in each part, and under it the gain over " + escaped(baseline.name) +
                           " with its 95% interval."));
}

/// One point for each part, where a table would be too long.
std::vector<Plot> parts_plots(const Report& report, std::span<const PartRows> parts) {
  Plot errors{"Error in every part",   "rows in the part",
              measure_of(report).name, {},
              Plot::Style::points,     true};
  Plot gains = errors;
  gains.title = "Gain in every part, cut at −100%";
  gains.y_label = "gain over " + report.models.front().name + ", %";
  gains.guide = Plot::Guide::zero;
  std::vector<double> sizes;
  for (const PartRows& part : parts) sizes.push_back(part.rows.size());
  for (const ReportedModel& model : report.models) {
    Series& error = errors.series.emplace_back(Series{model.name, sizes, {}});
    for (const PartRows& part : parts) error.y.push_back(part_error(report, model, part));
    // The baseline's series stays empty, so that a model has the same colour in both plots.
    Series& gain = gains.series.emplace_back();
    if (errors.series.size() == 1) continue;
    gain = error;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      // A loss has no bound, and one tiny part's would flatten all the others.
      gain.y[i] = 100 * std::max(relative_gain(errors.series[0].y[i], error.y[i]), -1.0);
    }
  }
  return report.models.size() == 1 ? std::vector{errors} : std::vector{errors, gains};
}

}  // namespace

std::string parts_section(const Report& report, Ranking ranking) {
  const auto parts = parts_by_size(report);
  if (parts.size() < 2 || ranking.empty()) return "";
  std::string body = parts_table(report, with_smallest_pooled(parts));
  if (parts.size() > most_listed_parts) body += inline_figures(parts_plots(report, parts));
  return section("Parts", body);
}

std::string map_section(const Report& report) {
  const auto parts = parts_by_size(report);
  std::vector<Plot> plots;
  const auto add = [&](Plot plot, std::span<const double> x, std::span<const double> y) {
    Range across, up;
    for (const PartRows& part : parts) {
      Series& series = plot.series.emplace_back(Series{part.name, {}, {}});
      for (const std::size_t row : part.rows) {
        if (row >= std::min(x.size(), y.size()) || std::isnan(x[row])) continue;
        across.include(series.x.emplace_back(x[row]));
        up.include(series.y.emplace_back(y[row]));
      }
    }
    const auto spans_decades = [](const Range& own) {
      return own.low > 0 && own.high > 25 * own.low;
    };
    plot.style = Plot::Style::points;
    plot.log_x = spans_decades(across);
    plot.log_y = spans_decades(up);
    if (!parts.empty()) plots.push_back(std::move(plot));
  };
  if (const auto& map = report.map)
    add({"Rows by part", map->x_label, map->y_label}, map->x, map->y);
  if (const auto& border = report.border)
    add({"Both sides of the border", border->label, report.target}, border->across, report.actual);
  return plots.empty() ? "" : section("Map of the parts", inline_figures(plots));
}

}  // namespace architope::report_detail
