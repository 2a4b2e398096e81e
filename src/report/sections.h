#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/page.h"
#include "report/statistics.h"

namespace architope::report_detail {

inline Truth truth_of(const Report& report) {
  return {report.actual, report.weights, report.level};
}

/// What a report ranks models by.
struct Measure {
  const char* name;  ///< With its article.
  double (ErrorSums::*error)() const;
  Gain Gains::* gain;
};

inline Measure measure_of(const Report& report) {
  if (report.squared) return {"an RMSE", &ErrorSums::rmse, &Gains::rmse};
  if (report.level != 0.5) return {"a pinball loss", &ErrorSums::pinball, &Gains::pinball};
  return {"an MAE", &ErrorSums::mae, &Gains::mae};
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
std::string search_section(const Report& report);

/// A gain over its interval, coloured only if it is beyond noise.
std::string gain_text(const Gain& gain);

}  // namespace architope::report_detail
