#include "base/message.h"
#include "base/names.h"
#include "base/text.h"
#include "fit/fit.h"
#include "model/effects.h"
#include "model/explain.h"
#include "partition/gate.h"
#include "problem/inherit.h"
#include "report/from_model.h"

namespace architope {
namespace {

std::string estimate_method(const Validation& validation, const Options& options) {
  const std::size_t first = validation.first_unraced(), rows = validation.held(first).size();
  std::string how = options.time.empty() ? "" : fmt::format(R"(forward in "{}")", options.time);
  for (const std::string& column : {options.group, options.fold_column}) {
    if (!column.empty()) how += fmt::format(R"({}by "{}")", how.empty() ? "" : " and ", column);
  }
  if (how.empty()) how = "at random, duplicates together";
  return fmt::format("From {} rows held out {}. {}", rows, how,
                     first > 0 ? "Other rows chose the settings."
                               : "They also chose the settings, so it is too low.");
}

/// The model with the first fold's networks, which never saw that fold's held-out rows.
Model first_fold_model(const Fitted& fitted) {
  std::vector<ModulePtr> parts;
  parts.reserve(fitted.parts.size());
  for (const PartFit& part : fitted.parts)
    parts.push_back(part.wins ? part.best->by_fold[0] : nullptr);
  Model probe = fitted.model;
  probe.network =
      std::make_shared<ArchitopeModule>(fitted.routing.partition, fitted.f0.by_fold[0], parts);
  probe.network->eval();
  return probe;
}

/// float64 [part names, inputs]; NaN for a part with too few rows.
Tensor importance_by_part(const Fitted& fitted, const Problem& problem, int cells, int threads) {
  const auto lists = rows_by_part(*fitted.routing.partition, problem.data.x,
                                  fitted.ensemble.validation.folds[0]->held);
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

std::vector<Record::Part> part_records(const Fitted& fitted, const Problem& problem,
                                       const Options& options) {
  const Validation& validation = fitted.ensemble.validation;
  const std::size_t parts = fitted.parts.size(), first = validation.first_unraced();
  const auto index_of = [&](int row) {
    return fitted.routing.route[row] < 0 ? parts : fitted.routing.route[row];
  };
  std::vector<double> rows(parts + 1), held = rows, mass = rows, before = rows, after = rows;
  for (const int row : problem.train) ++rows[index_of(row)];
  const auto losses = [&](const Validated& validated) {
    // As the model gives them: where scores are predictions, they pass the floor.
    const Tensor scores = validated.all_held(first);
    return validation.objective->losses(
        fitted.model.link ? scores
                          : linked(fitted.model, scores, problem.learned.x, validation.held(first)),
        validation.held(first));
  };
  const auto plain = losses(fitted.f0), divided = losses(fitted.whole);
  for (std::size_t at = 0; const int row : validation.held(first)) {
    ++held[index_of(row)];
    mass[index_of(row)] += problem.learned.weight(row);
    before[index_of(row)] += plain[at];
    after[index_of(row)] += divided[at++];
  }
  const Tensor importance = importance_by_part(
      fitted, problem, plan_for(options.effort).importance_cells, options.threads);
  std::vector<Record::Part> records(parts + 1);
  for (std::size_t i = 0; i <= parts; ++i) {
    Record::Part& part = records[i];
    part.rows = static_cast<std::int64_t>(rows[i]);
    if (i < parts && fitted.parts[i].wins) part.uses = fitted.parts[i].uses;
    if (held[i] >= kPooledRows) part.f0_error = before[i] / mass[i];
    if (held[i] >= kPooledRows) part.error = after[i] / mass[i];
    for (std::size_t j = 0; const double rise : to_vector<double>(importance[i])) {
      if (std::isfinite(rise)) part.importance[problem.schema.inputs[j].column()] = rise;
      ++j;
    }
  }
  return records;
}

}  // namespace

void write_record(Fitted& fitted, const Problem& problem, const Options& options) {
  const Ensemble& ensemble = fitted.ensemble;
  const Validation& validation = ensemble.validation;
  const auto& inputs = problem.data.inputs;
  const Model& model = fitted.model;
  Record& record = fitted.model.record;
  const auto scored = [&](const Tensor& scores, const Rows& rows, const std::string& method) {
    Score score = score_of(model, linked(model, scores, problem.data.x, rows), problem, rows);
    score.method = method;
    score.all.confusion.clear();  // A cell may be of a single row.
    return score;
  };
  record.made_by = Record::Maker::fit;
  record.partition = fitted.partition;
  record.kept = kept_options(options);
  record.decisions = validation.referee->decisions;
  for (std::size_t i = 0; i < ensemble.members.size(); ++i) {
    if (ensemble.mixture.weights[i] == 0) continue;
    record.members.push_back({ensemble.mixture.weights[i], ensemble.members[i].candidate});
  }
  record.parts = part_records(fitted, problem, options);
  record.importance = record.parts.back().importance;
  // Shuffling within the parts would miss the columns that decide them.
  if (record.parts.size() > 1) {
    const Rows rows = sample_rows(
        validation.folds[0]->held,
        std::clamp<std::size_t>(plan_for(options.effort).importance_cells / inputs.size(), 12, 500),
        0);
    const auto rises = importance_on(first_fold_model(fitted), problem, rows, options.threads);
    record.importance = {rises.begin(), rises.end()};
    std::erase_if(record.importance,
                  [](const auto& entry) { return !std::isfinite(entry.second); });
  }
  record.effects =
      effects_of(model, problem.encoded(sample_rows(problem.train, 2000, 0)), options.threads);
  const std::size_t first = validation.first_unraced();
  record.error = scored(fitted.whole.all_held(first), validation.held(first),
                        estimate_method(validation, options));
  if (const auto& strangers = fitted.strangers) {
    std::vector<std::string> names;
    for (const int j : strangers->groups.columns) names.push_back(quote(inputs[j].name));
    const std::size_t shown = std::min<std::size_t>(names.size(), 6);
    record.known_groups = record.error;
    record.new_groups = scored(
        strangers->scores, strangers->rows,
        fmt::format(
            "From {} rows held out in groups that share {}{}. {}", strangers->rows.size(),
            fmt::join(std::span(names).first(shown), ", "), shown < names.size() ? " and more" : "",
            strangers->groups.label ? "A row with a rare or unseen label gets a wider interval."
                                    : "No column names them, so all intervals are for new ones."));
    if (!strangers->groups.label) record.error = record.new_groups;
  }
  if (const auto& forecast = fitted.forecast;
      forecast && forecast->model && forecast->latest.size() >= kPooledRows) {
    const Input& date = inputs[forecast->column];
    const double from =
        std::ranges::min(column_at(problem.data.x, forecast->column, forecast->latest));
    record.latest = scored(forecast->predicted, forecast->latest,
                           fmt::format("The rows from {} on, predicted by f_0 from earlier ones.",
                                       format_value(date, from)));
    record.latest_by = date.name;
  }
  if (!options.time.empty() && first > 0) {
    record.latest =
        scored(fitted.whole.held[0], validation.folds[0]->held,
               "This error may be a little optimistic: the same rows chose the settings.");
  }
  if (!problem.test.empty()) {
    record.test = scored(forward_rows(*hedging(model.network, model.task), problem.data.x,
                                      problem.test, options.threads),
                         problem.test, "They chose nothing.");
  }
  if (fitted.correction.model) {
    std::vector<std::string> names;
    names.reserve(fitted.correction.columns.size());
    for (const int j : fitted.correction.columns) names.push_back(inputs[j].name);
    const double gain = 1 - held_error(fitted.f0, validation, first) /
                                held_error(ensemble.mixture, validation, first);
    fitted.remarks.push_back(fmt::format(
        "The errors at nearby training rows correct each prediction, for a gain of {:.1f}%.",
        100 * gain));
    if (record.kept.neighbours) {
      fitted.remarks.push_back(
          fmt::format("The model holds every training row's error, and its values of: {}.",
                      fmt::join(names, ", ")));
    }
  }
  if (validation.runner->cut_short())
    fitted.remarks.emplace_back("The time limit ended the search; this is the best so far.");
  record.remarks = fitted.remarks;
}

std::vector<Column> held_out_columns(const Fitted& fitted, const Problem& problem) {
  const Validation& validation = fitted.ensemble.validation;
  const Rows held = validation.held();
  std::vector<Column> columns;
  columns.push_back({{"row"}, to_vector<double>(at::arange(1, problem.data.rows() + 1))});
  const auto add = [&](Column column) {
    const std::vector<double> values =
        std::exchange(column.values, std::vector<double>(problem.data.rows(), NAN));
    for (std::size_t i = 0; i < held.size(); ++i) column.values[held[i]] = values[i];
    columns.push_back(std::move(column));
  };
  std::ranges::for_each(
      prediction_columns(fitted.model,
                         linked(fitted.model, fitted.whole.all_held(), problem.data.x, held)),
      add);
  std::vector<double> folds;
  for (double k = 1; const FoldPtr& fold : validation.folds)
    folds.resize(folds.size() + fold->held.size(), k++);
  add({{"fold"}, folds});
  return columns;
}

Report fit_report(const Fitted& fitted, const Problem& problem) {
  const Validation& validation = fitted.ensemble.validation;
  const std::size_t first = validation.first_unraced();
  Report report =
      start_report(fitted.model, problem, validation.held(first),
                   fitted.model.record.known_groups.value_or(*fitted.model.record.error).method);
  const auto add = [&](const std::string& name, const Validated& validated) {
    const Rows rows = validation.held(first);
    report.models.push_back(
        reported_model(name, linked(fitted.model, validated.all_held(first), problem.data.x, rows),
                       problem, rows));
  };
  if (std::ranges::any_of(fitted.parts, [](auto& part) { return part.wins; })) {
    add("one part", fitted.f0);
  }
  add("architope", fitted.whole);
  describe_model(fitted.model,
                 fitted.model.record.known_groups.value_or(*fitted.model.record.error), report);
  report.warnings = fitted.warnings;
  const auto& importance = fitted.model.record.importance;
  report.importance = {importance.begin(), importance.end()};
  return report;
}

}  // namespace architope
