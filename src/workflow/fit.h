#pragma once

#include "ensemble/forecast.h"
#include "ensemble/specialists.h"
#include "workflow/problem.h"

namespace architope {

/// A model from `fit`, with what its card and its report are made of.
struct Fitted {
  Model model;
  Global global;
  Correction correction;
  Routing routing;
  Json partition;  ///< As --partition would state it.
  std::vector<Specialist> specialists;
  Validated fallback, whole;  ///< f_0, and f_0 with the specialists.
  std::optional<Forecast> forecast;
  std::vector<std::string> remarks;
};

/// `like`, if given, supplies the settings and the partition in place of a search. `report`, if
/// given, receives the HTML page.
Model fit_model(const Problem& problem, const Options& options, const Context& context,
                Runner& runner, const Model* like = nullptr, std::string* report = nullptr);

/// The folds of `rows`, which rise. `keys` are from `Problem::row_keys`.
Folds validation_folds(const Problem& problem, const Rows& rows, const Options& options,
                       std::span<const std::uint64_t> keys);

/// Adds the members, the parts, the errors and the remarks to the model's card.
void write_card(Fitted& fitted, const Problem& problem, const Options& options);

/// The HTML page of the held-out rows.
std::string fit_report(const Fitted& fitted, const Problem& problem);

}  // namespace architope
