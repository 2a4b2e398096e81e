#include "report/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "report/markup.h"
#include "report/panel.h"
#include "report/sections.h"

namespace architope {
namespace report_detail {
namespace {

constexpr std::string_view stylesheet = R"(
:root{color-scheme:light dark;--page:#fff;--text:#1d232b;--dim:#5c6672;--rule:#dde1e6;
  --card:#f2f6fb;--accent:#3b82d9;--better:#0b7a55;--worse:#c02f46}
@media(prefers-color-scheme:dark){:root{--page:#12161c;--text:#e3e7ec;--dim:#9ba5b1;
  --rule:#2c333d;--card:#1a2230;--better:#4fd0a0;--worse:#ff8496}}
body{max-width:56rem;margin:auto;padding:16px 14px 48px;background:var(--page);color:var(--text);
  font:16px/1.5 system-ui,sans-serif;overflow-wrap:break-word}
h1{font-size:1.6rem;line-height:1.25}
h2{font-size:1.2rem;margin:2.2rem 0 .6rem}
h3{font-size:1rem;margin:1rem 0 0}
.verdict{font-size:1.1rem;padding:12px 16px;background:var(--card);
  border-left:4px solid var(--accent)}
.note{margin:.5rem 0;font-size:.875rem;color:var(--dim)}
.table{overflow-x:auto}
table{width:100%;border-collapse:collapse;font-variant-numeric:tabular-nums}
th,td{padding:6px 10px;border-bottom:1px solid var(--rule);text-align:right;vertical-align:top}
td{white-space:nowrap}
thead th{font-size:.875rem;color:var(--dim);vertical-align:bottom}
th:first-child{position:sticky;left:0;max-width:min(20rem,28vw);padding-left:0;text-align:left;
  background:var(--page)}
tbody th{font-weight:500}
td span,td small{display:block;font-size:.8rem;line-height:1.35}
td small,.noise{color:var(--dim)}
.words{text-align:left;white-space:normal}
.interval{white-space:normal}
.better{color:var(--better);font-weight:600}
.worse{color:var(--worse);font-weight:600}
.bar{width:45%;vertical-align:middle}
.bar div{height:10px;border-radius:2px;background:var(--accent)}
.figures{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(100%,340px),1fr));gap:12px}
svg{width:100%;max-width:480px;height:auto}
@media(max-width:520px){table{font-size:.8rem}th,td{padding:6px 3px}
  thead th,td span,td small{font-size:.7rem}}
)";

void check_row_counts(const Report& report) {
  const auto check = [&](const std::string& what, std::size_t count) {
    if (count == report.actual.size()) return;
    throw std::invalid_argument(fmt::format("render_page: expected {} {}, one for each row; got {}",
                                            report.actual.size(), what, count));
  };
  for (const ReportedModel& model : report.models) {
    check("predictions of " + model.name, model.predicted.size());
  }
  if (!report.part.empty()) check("part indices", report.part.size());
}

std::vector<ScoredModel> rank_models(const Report& report) {
  const auto rows = all_rows(report.actual.size());
  std::vector<ScoredModel> ranking;
  for (const ReportedModel& model : report.models) {
    const ErrorSums errors = error_sums(truth_of(report), predicted_by(model), rows);
    if (errors.rows > 0) ranking.push_back({&model, errors});
  }
  std::ranges::stable_sort(ranking, {}, [&](auto& scored) { return scored.error(report); });
  return ranking;
}

std::string learning_section(const Report& report) {
  Plot plot{"Held-out error", "epoch", "error", report.learning_curves};
  std::erase_if(plot.series, [](const Series& curve) { return curve.y.empty(); });
  if (plot.series.empty()) return "";
  plot.log_y = std::ranges::none_of(plot.series, [](const Series& curve) {
    return std::ranges::any_of(curve.y, [](double error) { return error <= 0; });
  });
  return section("Learning curves", inline_figures({&plot, 1}));
}

std::string importance_section(const Report& report) {
  constexpr std::size_t most_columns = 20;
  auto columns = report.importance;
  std::erase_if(columns, [](const auto& column) { return !std::isfinite(column.second); });
  if (columns.empty()) return "";
  std::ranges::stable_sort(columns, {}, [](const auto& column) { return -column.second; });
  std::string key = "How much the error rises when a column is shuffled.";
  if (columns.size() > most_columns) {
    key += fmt::format(" The first {} of {}.", most_columns, count_text(columns.size(), "column"));
    columns.resize(most_columns);
  }
  std::string body;
  for (const auto& [name, rise] : columns) {
    body += fmt::format("<tr><th>{}</th><td>{}</td>{}</tr>\n", escaped(name), number_text(rise),
                        bar_cell(rise, columns[0].second));
  }
  return section(
      "Importance",
      table("<th>Column</th><th>Rise in " + report.importance_in + "</th><td></td>", body) +
          note(key));
}

std::string page_body(const Report& report) {
  const auto ranking = rank_models(report);
  return "<p class='verdict'>" + verdict(report, ranking) + "</p>\n" +
         note(escaped(report.method)) + warnings_section(report) + comparison_section(report) +
         parts_section(report, ranking) +
         list_section("Rules of the parts", "<th>Part</th><th class='words'>Rows</th>",
                      report.rules) +
         map_section(report) + effects_section(report) + importance_section(report) +
         (report.classes.empty()
              ? predictions_section(report, ranking) + residuals_section(report, ranking)
              : classes_section(report, ranking)) +
         whereabouts_section(report, ranking) +
         list_section("Columns", "<th>Column</th><th class='words'>Read as</th>", report.columns) +
         list_section("The ensemble", "<th>Weight</th><th class='words'>Member</th>",
                      report.members) +
         learning_section(report) + search_section(report);
}

}  // namespace
}  // namespace report_detail

std::string render_page(const Report& report) {
  using namespace report_detail;
  check_row_counts(report);
  return fmt::format(
      "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
      "<meta name='viewport' content='width=device-width,initial-scale=1'>\n"
      "<title>{0}</title><style>{1}</style></head>\n<body><h1>{0}</h1>\n{2}</body></html>\n",
      escaped(report.title), stylesheet, page_body(report));
}

}  // namespace architope
