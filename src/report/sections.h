#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/page.h"
#include "report/statistics.h"

namespace architope::report_detail {

inline Truth truth_of(const Report& report) { return {report.actual, report.weights}; }
inline Predicted predicted_by(const ReportedModel& model) {
  return {model.predicted, model.losses};
}

/// What a report ranks models by.
struct Measure {
  std::string name;
  double (ErrorSums::*error)() const;
  Gain Gains::* gain;
};

inline Measure measure_of(const Report& report) {
  if (!report.loss.empty()) return {report.loss, &ErrorSums::loss, &Gains::loss};
  if (report.squared) return {"RMSE", &ErrorSums::rmse, &Gains::rmse};
  return {"MAE", &ErrorSums::mae, &Gains::mae};
}

struct ScoredModel {
  const ReportedModel* model;
  ErrorSums errors;

  /// The one that `report` ranks by.
  double error(const Report& report) const { return (errors.*measure_of(report).error)(); }
};

/// The models that predict any row, from the lowest error up.
using Ranking = std::span<const ScoredModel>;

// Each gives HTML, which is empty if there is nothing to show.
std::string verdict(const Report& report, Ranking ranking);
std::string comparison_section(const Report& report);
std::string parts_section(const Report& report, Ranking ranking);
std::string map_section(const Report& report);
std::string predictions_section(const Report& report, Ranking ranking);
std::string residuals_section(const Report& report, Ranking ranking);
std::string classes_section(const Report& report, Ranking ranking);
std::string list_section(std::string_view heading, std::string_view columns,
                         const Report::Pairs& pairs);
std::string warnings_section(const Report& report);
std::string effects_section(const Report& report);
std::string whereabouts_section(const Report& report, Ranking ranking);
std::string search_section(const Report& report);

/// A gain over its interval, coloured only if it is beyond noise.
std::string gain_text(const Gain& gain);

}  // namespace architope::report_detail
