#pragma once

#include "architope/workflow.h"

// What the commands print.
namespace architope {

/// Indented, and ending in a new line.
std::string json_text(const Json& value);

/// The paper's Table 1, then each part's winner.
std::string comparison_summary(const std::vector<ComparedModel>& models, const Options& options);

/// `full` adds the settings, the decisions and the importance of columns.
std::string model_summary(const Model& model, bool full);

/// From the object of `evaluate`.
std::string evaluation_summary(const Json& evaluation, const Task& task);

std::string refit_summary(const Refit& refit);

/// The names, types and labels of an export's inputs.
std::string export_summary(const Model& model, double interval);

}  // namespace architope
