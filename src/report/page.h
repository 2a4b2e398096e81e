#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/plot.h"

namespace architope {

struct ReportedModel {
  std::string name;
  std::vector<double> predicted;  ///< One for each of `Report::actual`.
  std::optional<double> seconds;  ///< CPU time of its search and training.
  std::vector<double> repeats;    ///< Test MAE under each seed, if there were several.
  std::vector<double> losses;     ///< By row, if the report has a `loss`.
  std::vector<std::vector<double>> probabilities;  ///< By class, and then by row.
};

struct ReportedTrial {
  std::string model, part;
  std::map<std::string, std::string> settings;  ///< Numbers are plotted as numbers.
  double error = 0;                             ///< Not finite if the trial diverged.
};

/// Two columns that place each row, such as longitude and latitude.
struct ReportedMap {
  std::string x_label, y_label;
  std::vector<double> x, y;
};

struct ReportedAxis {
  std::string label;
  std::vector<double> across;  ///< Each row's place; NaN to leave it out.
};

/// What a page shows. Sections with nothing to show are left out.
struct Report {
  std::string title, target;
  std::string method;  ///< A sentence: which rows were scored, and how they were held out.
  std::vector<double> actual;
  /// The first is the baseline that gains are measured from.
  std::vector<ReportedModel> models;
  std::vector<std::string> part_names;
  std::vector<int> part;  ///< For each row, an index into `part_names`.
  std::optional<ReportedMap> map;
  std::optional<ReportedAxis> border;   ///< Across one between parts.
  std::vector<Series> learning_curves;  ///< Held-out error against epochs.
  std::vector<ReportedTrial> trials;
  bool squared = false;  ///< Whether models are ranked by RMSE, and not by MAE.
  std::string loss;  ///< If it has a name, such as "log loss", they are ranked by their `losses`.
  std::vector<std::string> classes;   ///< If there are any, targets and predictions index them.
  std::string importance_in = "MAE";  ///< Also the figure of the `repeats`.
  std::vector<float> weights;         ///< By row; empty if rows count alike.
  std::vector<std::pair<std::string, double>> importance;  ///< The rise on shuffling a column.

  // Of a report on one model:
  using Pairs = std::vector<std::pair<std::string, std::string>>;
  std::optional<double> plain_error;  ///< Of the same prediction for every row.
  Pairs columns, members, rules;
  std::vector<std::string> warnings;
  std::vector<Plot> effects;
  std::optional<ReportedMap> places;
  std::optional<ReportedAxis> dates;  ///< In years.
};

/// One HTML page that needs no network.
std::string render_page(const Report& report);

}  // namespace architope
