#pragma once

#include "architope/workflow.h"
#include "report/page.h"

// For callers that keep results in memory.
namespace architope {

/// As `evaluate`. It writes no file, and fills in `report` unless that is null.
Json evaluate_and_report(const Model& model, const Table& table, const EvaluateOptions& options,
                         const Context& context, Report* report);

/// Calls `body` on each block and its encoded rows, and then tells of cells that training never
/// met.
void for_each_block(const Model& model, TableStream& stream, const Context& context,
                    const std::function<void(Table&, const Tensor&)>& body);

}  // namespace architope
