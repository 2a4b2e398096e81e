#pragma once

#include "report/page.h"
#include "search/runner.h"
#include "workflow/problem.h"

namespace architope {

struct Fitted {
  Model model;
  std::optional<Report> report;  ///< If the options ask for one.
};

/// `like`, if given, supplies the settings and the partition in place of a search.
Fitted fit_model(const Problem& problem, const Options& options, const Context& context,
                 Runner& runner, const Model* like = nullptr);

}  // namespace architope
