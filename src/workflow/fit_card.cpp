#include "model/explain.h"
#include "workflow/fit.h"
#include "workflow/reading.h"
#include "workflow/reports.h"

namespace architope {
namespace {

Json scored(const Tensor& predicted, const Rows& rows, const Problem& problem,
            const std::string& method) {
  Json figures = target_figures(predicted, problem, rows);
  figures.update(
      {{"mean", take_rows(problem.data.y, rows).mean().item<double>()}, {"method", method}});
  return figures;
}

std::string estimate_method(const Validation& validation, const Options& options) {
  const std::size_t first = validation.first_unraced(), rows = validation.held(first).size();
  const std::string how = !options.time.empty()    ? fmt::format(R"(forward in "{}")", options.time)
                          : !options.group.empty() ? fmt::format(R"(by "{}")", options.group)
                                                   : "at random, duplicates together";
  return fmt::format("From {} rows held out {}. {}", rows, how,
                     first > 0 ? "Other rows chose the settings."
                               : "They also chose the settings, so it is too low.");
}

/// The model with the first fold's networks, which never saw that fold's held-out rows.
Model first_fold_model(const Fitted& fitted) {
  std::vector<ModulePtr> parts;
  parts.reserve(fitted.specialists.size());
  for (const Specialist& part : fitted.specialists)
    parts.push_back(part.own ? part.own->by_fold[0] : nullptr);
  Model probe = fitted.model;
  probe.network = std::make_shared<ArchitopeModule>(fitted.routing.partition,
                                                    fitted.fallback.by_fold[0], parts);
  probe.network->eval();
  return probe;
}

/// float64 [part names, inputs]; NaN for a part with too few rows.
Tensor importance_by_part(const Fitted& fitted, const Problem& problem, int cells, int threads) {
  const auto lists = rows_by_part(*fitted.routing.partition, problem.data.x,
                                  fitted.global.validation.folds[0]->held);
  const auto filled = std::ranges::count_if(lists, [](const Rows& list) { return !list.empty(); });
  const auto each = std::clamp<std::size_t>(cells / problem.schema.inputs.size() / filled, 12, 500);
  Rows rows, part;
  for (int i = 0; i < lists.size(); ++i) {
    if (lists[i].size() < 4) continue;
    std::ranges::copy(sample_rows(lists[i], each, 0), std::back_inserter(rows));
    part.resize(rows.size(), i);
  }
  const Tensor index = to_indices(part);
  const Tensor rises = permutation_rises(first_fold_model(fitted), problem.encoded(rows),
                                         take_rows(problem.data.y, rows), index, threads);
  const auto count = std::ssize(lists);
  return at::zeros({count, rises.size(1)}, at::kDouble).index_add_(0, index, rises) /
         at::bincount(index, {}, count).unsqueeze(1);
}

Json part_cards(const Fitted& fitted, const Problem& problem, const Options& options) {
  const Validation& validation = fitted.global.validation;
  const std::size_t parts = fitted.specialists.size(), first = validation.first_unraced();
  const auto index_of = [&](int row) {
    return fitted.routing.route[row] < 0 ? parts : fitted.routing.route[row];
  };
  std::vector<double> rows(parts + 1), mass = rows, before = rows, after = rows;
  for (const int row : problem.train) ++rows[index_of(row)];
  const auto plain = held_losses(fitted.fallback, validation, first),
             divided = held_losses(fitted.whole, validation, first);
  for (std::size_t at = 0; const int row : validation.held(first)) {
    mass[index_of(row)] += problem.data.weight(row);
    before[index_of(row)] += plain[at];
    after[index_of(row)] += divided[at++];
  }
  const Tensor importance = importance_by_part(
      fitted, problem, options.effort == "quick" ? 5000 : 20'000, options.threads);
  Json cards = Json::array();
  for (std::size_t i = 0; i <= parts; ++i) {
    Json card = {{"rows", static_cast<std::int64_t>(rows[i])},
                 {"uses", i < parts ? fitted.specialists[i].uses : "f_0"}};
    if (mass[i] > 0)
      card.update({{"global_error", before[i] / mass[i]}, {"error", after[i] / mass[i]}});
    for (std::size_t j = 0; const double rise : to_vector<double>(importance[i])) {
      if (std::isfinite(rise)) card["importance"][problem.schema.inputs[j].name] = rise;
      ++j;
    }
    cards.push_back(std::move(card));
  }
  return cards;
}

}  // namespace

void write_card(Fitted& fitted, const Problem& problem, const Options& options) {
  const Global& global = fitted.global;
  const Validation& validation = global.validation;
  const auto& inputs = problem.data.inputs;
  Json& card = fitted.model.card;
  card.update({{"made_by", "fit"},
               {"partition", fitted.partition},
               {"options", inheritable_options(options)}});
  for (std::size_t i = 0; i < global.members.size(); ++i) {
    if (global.mixture.weights[i] == 0) continue;
    card["members"].push_back(
        {{"weight", global.mixture.weights[i]}, {"settings", global.members[i].candidate}});
  }
  card["parts"] = part_cards(fitted, problem, options);
  const std::size_t first = validation.first_unraced();
  card["error"] = scored(fitted.whole.all_held(first), validation.held(first), problem,
                         estimate_method(validation, options));
  if (const auto& forecast = fitted.forecast) {
    const Input& date = inputs[forecast->column];
    const double from =
        std::ranges::min(column_at(problem.data.x, forecast->column, forecast->latest));
    const Tensor predicted =
        fitted.model.floor ? fitted.model.floor->forward(forecast->predicted) : forecast->predicted;
    card["latest"] = scored(
        predicted, forecast->latest, problem,
        fmt::format(
            R"(The rows from {} on, predicted by f_0 from earlier ones. To tune for the future, )"
            R"(pass --time "{}".)",
            format_value(date, from), date.name));
  }
  if (!options.time.empty() && first > 0) {
    card["latest"] = scored(fitted.whole.held[0], validation.folds[0]->held, problem,
                            "Its rows chose the settings, so it is low if anything.");
  }
  if (!problem.test.empty()) {
    const Tensor predicted =
        fitted.model.predict(problem.encoded(problem.test), 0, options.threads).values;
    card["test"] = scored(predicted, problem.test, problem, "They chose nothing.");
  }
  if (fitted.correction.model) {
    std::vector<std::string> names;
    names.reserve(fitted.correction.columns.size());
    for (const int j : fitted.correction.columns) names.push_back(inputs[j].name);
    fitted.remarks.push_back(
        fmt::format("The errors at training rows that are near in {} correct each prediction, for "
                    "a gain of {:.1f}%.\n"
                    "So the model holds those rows' values; --no-neighbours leaves them out.",
                    fmt::join(names, ", "),
                    100 * (1 - held_error(fitted.fallback, validation, first) /
                                   held_error(global.mixture, validation, first))));
  }
  if (validation.runner->cut_short())
    fitted.remarks.emplace_back("The time limit ended the search; this is the best so far.");
  if (!fitted.remarks.empty()) card["remarks"] = fitted.remarks;
}

std::string fit_report(const Fitted& fitted, const Problem& problem) {
  const Validation& validation = fitted.global.validation;
  const std::size_t first = validation.first_unraced();
  const Json& card = fitted.model.card;
  Report report =
      start_report(fitted.model, problem, validation.held(first), card["error"]["method"]);
  const auto add = [&](const std::string& name, const Validated& validated) {
    report.models.push_back({name, to_vector<double>(validated.all_held(first).select(1, 0))});
  };
  if (std::ranges::any_of(fitted.specialists, [](auto& part) { return part.own.has_value(); })) {
    add("one part", fitted.fallback);
  }
  add("architope", fitted.whole);
  std::vector<const Entry*> ranked;
  for (const Entry& trial : fitted.global.trials) {
    if (trial.outcomes[0].skipped) continue;
    report.trials.push_back(reported_trial("architope", "all", trial.candidate, trial.error()));
    ranked.push_back(&trial);
  }
  std::ranges::stable_sort(ranked, {}, &Entry::error);
  for (std::size_t i = 0; i < std::min<std::size_t>(4, ranked.size()); ++i) {
    report.learning_curves.push_back(
        series_of(fmt::format("rank {}", i + 1), ranked[i]->outcomes[0].errors));
  }
  report.importance = importance_on(first_fold_model(fitted), problem, validation.folds[0]->held,
                                    validation.runner->threads());
  return render_page(report);
}

}  // namespace architope
