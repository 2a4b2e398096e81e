#include <fmt/format.h>

#include "report/markup.h"
#include "report/sections.h"

namespace architope::report_detail {
namespace {

std::string bold_name(const ScoredModel& scored) {
  return "<b>" + escaped(scored.model->name) + "</b>";
}

std::string with_article(const Report& report) {
  return (report.loss.empty() ? "an " : "a ") + measure_of(report).name;
}

struct Lead {
  Gain gain;
  std::string doubt;  ///< Completes "the difference is"; empty if the lead is beyond noise.
};

Lead lead_of(const Report& report, const ReportedModel& best, const ReportedModel& other) {
  const auto rows = all_rows(report.actual.size());
  const Gains gains = paired_gains(truth_of(report), predicted_by(other), predicted_by(best), rows);
  const Gain gain = gains.*measure_of(report).gain;
  if (std::isnan(gain.low)) return {gain, "on too few rows to tell from noise"};
  if (gain.low <= 0) return {gain, "within noise"};
  // Only one figure is kept for each seed.
  const bool repeated = measure_of(report).name == report.importance_in &&
                        best.repeats.size() > 1 && other.repeats.size() > 1;
  if (repeated && !lower_across_seeds(best.repeats, other.repeats)) {
    return {gain, "within noise from seed to seed"};
  }
  return {gain, ""};
}

std::string single_model_verdict(const Report& report, const ScoredModel& only) {
  return fmt::format("{} predicts {} with {} of {} on {}.", bold_name(only),
                     report.target.empty() ? "the target" : escaped(report.target),
                     with_article(report), number_text(only.error(report)),
                     count_text(only.errors.rows, "row"));
}

std::string ranking_verdict(const Report& report, Ranking ranking) {
  const ScoredModel& best = ranking[0];
  if (ranking.size() == 1) return single_model_verdict(report, best);

  // The winner is measured against the baseline; a winning baseline, against the runner-up.
  const ScoredModel* rival = &ranking[1];
  for (const ScoredModel& scored : ranking.subspan(1)) {
    if (scored.model == &report.models.front()) rival = &scored;
  }
  const auto [gain, doubt] = lead_of(report, *best.model, *rival->model);
  const std::string errors = fmt::format("{} has {} of {} against {} for {}", bold_name(best),
                                         with_article(report), number_text(best.error(report)),
                                         number_text(rival->error(report)), bold_name(*rival));
  if (!doubt.empty()) return fmt::format("No clear winner: {}, a difference {}.", errors, doubt);

  std::string sentence =
      fmt::format("{}, a gain of {} (95% interval {} to {})", errors, percent_text(gain.value),
                  percent_text(gain.low), percent_text(gain.high));
  if (rival != &ranking[1]) {
    const Lead second = lead_of(report, *best.model, *ranking[1].model);
    if (!second.doubt.empty()) {
      sentence += fmt::format("; its lead over {} is {}", bold_name(ranking[1]), second.doubt);
    }
  }
  return sentence + ".";
}

}  // namespace

std::string verdict(const Report& report, Ranking ranking) {
  if (ranking.empty()) return "No rows could be scored.";
  if (!report.plain_error) return ranking_verdict(report, ranking);
  return fmt::format("{} The same prediction for every row would have {}.",
                     ranking_verdict(report, ranking), number_text(*report.plain_error));
}

}  // namespace architope::report_detail
