#pragma once

#include "problem/problem.h"
#include "report/page.h"

// From models and rows to what a page shows. With several targets, it shows the first.
namespace architope {

/// The targets, parts and map of `rows`; the models are the caller's to add.
Report start_report(const Model& model, const Problem& problem, const Rows& rows,
                    std::string method);

/// From a task's `outputs` for `rows`.
ReportedModel reported_model(const std::string& name, const Tensor& outputs, const Problem& problem,
                             const Rows& rows);

/// A figure's name as a sentence has it: "MAE", or "log loss".
std::string metric_title(std::string name);

/// The rise in error on shuffling each column, over a sample of `rows`.
std::vector<std::pair<std::string, double>> importance_on(const Model& model,
                                                          const Problem& problem, const Rows& rows,
                                                          int threads);

ReportedTrial reported_trial(const std::string& model, const std::string& part,
                             const Json& settings, double error);
Series series_of(const std::string& name, const std::map<int, double>& values);

/// Text as it is, and any other value as JSON.
std::string plain_text(const Json& value);

/// The settings that tell candidates apart.
std::string settings_text(const Json& settings);

/// Each column of the table, and how the model reads it.
Report::Pairs column_readings(const Model& model);

/// Adds the model's columns, members and effects, and the baseline of its `score`.
void describe_model(const Model& model, const Score& score, Report& report);

}  // namespace architope
