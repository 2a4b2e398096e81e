#pragma once

#include "architope/workflow.h"

// What the commands print.
namespace architope {

/// Indented, and ending in a new line.
std::string json_text(const Json& value);

/// The paper's Table 1, then each part's winner.
std::string comparison_summary(const std::vector<ComparedModel>& models, const Options& options);

/// From the object of `inspect`. `full` adds the settings and the importance of columns.
std::string model_summary(const Json& inspection, bool full);

/// From the object of `evaluate`.
std::string evaluation_summary(const Json& evaluation);

std::string refit_summary(const Refit& refit);

/// The names, types and labels of an export's inputs.
std::string export_summary(const Model& model, double interval);

}  // namespace architope
