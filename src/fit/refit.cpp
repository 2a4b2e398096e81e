#include "base/message.h"
#include "base/names.h"
#include "base/threads.h"
#include "features/recipe.h"
#include "fit/calibration.h"
#include "fit/fit.h"
#include "model/explain.h"
#include "model/parts.h"
#include "options/table.h"
#include "partition/boxes.h"
#include "problem/inherit.h"
#include "problem/shapes.h"
#include "table/files.h"

namespace architope {
namespace {

constexpr std::size_t kFewestRefitRows = 20, kMostRefitMembers = 3;

/// The old partition, and after its parts those of `names` that the stored rule newly gives.
PartitionPtr extended_partition(const Model& model, const Table& table, const Problem& problem,
                                const Names& names) {
  const PartitionPtr& old = model.network->partition();
  const auto is_new = [&](const std::string& name) { return !find_name(name, old->names()); };
  if (std::ranges::none_of(names, is_new)) return old;
  std::vector<Box> boxes = boxes_of(*old);
  const Json& stated = model.record.partition;
  const PartitionSpec spec =
      stated.is_string() ? parse_partition(stated, {}, table) : PartitionSpec();
  if (spec.kind == PartitionSpec::Kind::columns) {
    const PartitionPtr possible = fit_partition(spec, problem.data, problem.train, 0);
    for (const Box& box : boxes_of(*possible)) {
      const auto asked = [&](const std::string& name) {
        const auto index = find_name(name, possible->names());
        return is_new(name) && index && possible->names()[*index] == box.part;
      };
      const auto taken = [&](const Box& other) { return overlap(box, other); };
      if (std::ranges::any_of(names, asked) && std::ranges::none_of(boxes, taken))
        boxes.push_back(box);
    }
  }
  return boxes.empty() ? old : box_partition(boxes, problem.data.inputs);
}

/// The old model with room for new parts, which are left to f_0 and use its scores.
Model with_partition(Model model, const Problem& problem, const PartitionPtr& partition) {
  const int old = model.network->partition()->size();
  const std::size_t added = partition->size() - old;
  model.intervals.scores.resize(partition->size() + 1, Tensor(model.intervals.scores.back()));
  model.parts.insert(model.parts.begin() + old, added, {});
  model.record.parts.insert(model.record.parts.begin() + old, added, {});
  compose_parts(model, partition);
  std::vector<int> sources = indices(partition->size() + 1);
  for (int& source : sources) source = std::min(source, old);
  model.typical = take_rows(model.typical, sources);
  for (std::size_t j = 0; j < model.schema.inputs.size(); ++j) {
    if (model.schema.inputs[j].kind == ColumnKind::category)
      model.schema.inputs[j] = problem.schema.inputs[j];
  }
  return model;
}

/// The part's network as it stands, on the held-out rows of `validation`.
Validated old_network(const Model& model, int part, const Validation& validation) {
  const ModulePtr own = model.network->parts()[part];
  return as_it_is(own ? own : model.network->fallback(), validation);
}

/// The part's held-out error when it was last trained, or 0.
double stored_error(const Model& model, int part) {
  const auto& parts = model.record.parts;
  return parts[part].error.value_or(parts.back().error.value_or(0));
}

void check_rows(const Model& model, const Problem& problem, int part, const Rows& rows,
                const Context& context) {
  const std::string& name = model.network->partition()->names()[part];
  if (rows.size() < kFewestRefitRows) {
    throw DataError(fmt::format(R"({} has {} rows in the part "{}", and refitting needs {}.)",
                                problem.source, rows.size(), name, kFewestRefitRows));
  }
  if (const std::size_t before = model.record.parts[part].rows; 2 * rows.size() < before) {
    context.note(
        fmt::format(R"(Warning: the part "{}" has {} rows here, and had {}. Its new network )"
                    "learns from these alone, so add the old rows if they still hold.",
                    name, rows.size(), before));
  }
  require_floor_holds(model, problem, rows, fmt::format(R"(The part "{}")", name));
}

/// The scores of words look too good on any row that they were learned from.
Candidate without_words(Candidate candidate, const Dataset& data) {
  if (std::ranges::all_of(data.inputs, [](const Input& input) { return !input.words; }))
    return candidate;
  Names kept;
  for (const int j : columns_to_read({.columns = candidate.columns}, data)) {
    if (!data.inputs[j].words) kept.push_back(data.inputs[j].name);
  }
  if (!kept.empty()) candidate.columns = kept;
  return candidate;
}

/// A model does not know its training rows. But one that errs less here than it did on held-out
/// rows may have seen these, so it is judged by that stored error, and stays out of the new blend.
PartFit plan_renewal(const Model& model, int part, const Validation& validation) {
  PartFit renewal{model.network->partition()->names()[part], validation,
                  old_network(model, part, validation)};
  renewal.least_error = stored_error(model, part);
  const Record& record = model.record;
  const Validated f0 = as_it_is(model.network->fallback(), validation);
  if (held_error(f0, validation) >= record.parts[part].f0_error.value_or(renewal.least_error))
    renewal.ready = {{"f_0", f0}};
  add_renewals(model, renewal);
  return renewal;
}

/// The part's new model, which knows the dates of `rows` alone.
PartModel renewed_part(const PartFit& renewal, const Problem& problem, const Rows& rows,
                       std::optional<Forecast>& forecast) {
  PartModel part{.base = renewal.best->model,
                 .dates = dates_of(problem.schema.inputs, problem.time_column())};
  for (auto& [column, low, high] : part.dates) {
    const Distribution dates(column_at(problem.data.x, column, rows));
    low = dates.quantile(0);
    high = dates.quantile(1);
  }
  const Validation& validation = renewal.validation;
  const auto ranked =
      among_first(influences(*part.base, problem.data, rows), problem.schema.inputs.size());
  if (problem.time_column() >= 0) {
    forecast = forward_forecast(*renewal.best, validation, problem.time_column());
  } else if (const auto date = leading_date(problem.data, ranked); date && problem.times.empty()) {
    std::vector<Candidate> candidates;
    candidates.reserve(renewal.trials.size());
    for (const auto& [what, trial] : renewal.trials) candidates.push_back(trial.candidate);
    forecast = fit_forecast(validation, candidates, *date, rows);
  }
  if (forecast) {
    part.beyond = following_level(forecast->model ? forecast->model : part.base, *forecast,
                                  *validation.objective, rows);
  }
  return part;
}

Refit::Part settle_renewal(const PartFit& renewal, int part, const Rows& rows,
                           const Problem& problem, const Context& context, Model& model) {
  const Validation& judged = renewal.validation;
  const std::string& name = renewal.name;
  if (!renewal.best) throw DataError(fmt::format(R"(Training diverged in the part "{}".)", name));
  Refit::Part result{name,
                     std::ssize(rows),
                     held_error(renewal.incumbent, judged),
                     held_error(*renewal.best, judged),
                     renewal.wins,
                     renewal.uses};
  const bool flattered = result.old_error < renewal.least_error;
  if (flattered) {
    result.old_error = renewal.least_error;
    context.note(fmt::format(
        R"(The old model may have trained on the rows of "{}", so its error counts as no less )"
        "than the held-out one that it stores.",
        name));
  }
  if (!result.replaced && flattered) return result;
  const HeldOut held =
      held_out(model, problem.data, judged.held(),
               result.replaced ? renewal.best->all_held() : renewal.incumbent.all_held());
  Record& record = model.record;
  Record::Part& own = record.parts[part];
  own.error = result.replaced ? result.new_error : result.old_error;
  own.f0_error = renewal.ready.empty() ? std::nullopt
                                       : std::optional(held_error(renewal.ready[0].second, judged));
  if (!result.replaced) {
    widen(model, problem, part, held);
    return result;
  }

  std::optional<Forecast> forecast;
  model.parts[part] = renewed_part(renewal, problem, rows, forecast);
  recalibrate(model, problem, part, held, forecast);
  compose_parts(model, PartitionPtr(model.network->partition()));
  model.typical[part].copy_(typical_rows(model.schema.inputs, problem.data.x, {rows})[0]);

  own = {std::ssize(rows), renewal.uses, own.error, own.f0_error};
  std::erase_if(record.kept.zero,
                [&](const std::string& zero) { return name_key(zero) == name_key(name); });
  const std::string remark = fmt::format(
      R"(The part "{}" has been refitted, which the errors of the whole model do not show.)", name);
  if (std::ranges::count(record.remarks, remark) == 0) record.remarks.push_back(remark);
  return result;
}

}  // namespace

void add_renewals(const Model& model, PartFit& renewal) {
  const Validation& validation = renewal.validation;
  const Record& record = model.record;
  const std::size_t rows = validation.whole->train.size();
  auto members = record.members;
  std::ranges::stable_sort(members, std::greater(), &Record::Member::weight);
  members.resize(std::min(members.size(), kMostRefitMembers));
  for (const Record::Member& member : members) {
    const Candidate own =
        for_forecast(for_part(stored_candidate(model, member), record.rows, rows));
    renewal.trials.emplace_back(
        "own model", Trial{without_words(own, validation.data()), validation, renewal.name});
  }
  renewal.trials.emplace_back(
      "smooth network", Trial{without_words(smooth_candidate(model.task, rows), validation.data()),
                              validation, renewal.name});
}

void require_floor_holds(const Model& model, const Problem& problem, const Rows& rows,
                         const std::string& subject) {
  const Tensor y = take_rows(problem.data.y, rows);
  if (!model.floor || model.floor->forward(y).equal(y)) return;
  throw DataError(
      message("{} now has negative targets, and this model never predicts below 0. "
              "Retrain all of it with fit --like.",
              subject));
}

Refit refit(const Model& model, const Table& table, const RefitOptions& given,
            const Context& context) {
  const Call call(context.stop);
  check_options(given);
  const RefitOptions options = inherited(model, given);
  if (!options.part.empty() && model.network->partition()->size() == 0)
    throw UsageError(message("This model has one part. To update it, leave out --part."));
  if (!options.out.empty()) check_writable(options.out);
  note_lost_split(model, options.split_column, context);

  Runner runner(machine_of(options), context);
  const auto saved = [&](Refit result) {
    if (!options.out.empty() && runner.leads()) save_model(result.model, options.out);
    runner.finish();
    return result;
  };
  if (options.part.empty()) {
    const Problem all =
        prepare(table, model.schema, model.task, bookkeeping_of(options), context, false);
    return saved(update_whole(model, all, runner, options.seed));
  }

  // The model learns only the new labels of these parts' rows, which takes all labels to find.
  Problem problem;
  PartitionPtr partition;
  std::map<int, Rows> wanted;
  Rows rows = all_rows(table.rows());
  for (const Context& listener : {Context(), Context{context.note}}) {
    problem = prepare(table, widened(model.schema, table, rows), model.task,
                      bookkeeping_of(options), listener, false);
    partition = extended_partition(model, table, problem, options.part);
    const auto by_part = rows_by_part(*partition, problem.data.x, problem.train);
    rows.clear();
    for (const std::string& name : options.part) {
      const int part = part_index(partition->names(), name);
      std::ranges::copy(wanted[part] = by_part[part], std::back_inserter(rows));
    }
  }
  if (crosses_directions(*partition, problem.data.inputs)) {
    throw UsageError(
        message("A column of --increasing or --decreasing decides this model's parts, so they "
                "share one model. Use fit --like instead."));
  }
  Refit result{with_partition(model, problem, partition)};
  const Objective objective(model.task, problem.learned, problem.train);
  const auto keys = problem.row_keys();
  Referee referee;
  std::vector<PartFit> renewals;
  for (const auto& [part, own] : wanted) {
    check_rows(result.model, problem, part, own, context);
    const Folds folds =
        validation_folds(problem, own, model.record.kept.folds, Options().split_seed, keys);
    renewals.push_back(plan_renewal(result.model, part,
                                    {&runner,
                                     &objective,
                                     folds,
                                     static_cast<std::uint64_t>(options.seed),
                                     {},
                                     &referee,
                                     std::make_shared<Fold>(Fold{own})}));
  }
  fit_parts(renewals, kReplacePart, std::nullopt,
            std::max(plan_for(model.record.kept.effort).models / 2, 2));
  for (auto renewal = renewals.begin(); const auto& [part, own] : wanted) {
    result.parts.push_back(settle_renewal(*renewal++, part, own, problem, context, result.model));
  }
  std::ranges::copy(referee.decisions, std::back_inserter(result.model.record.decisions));
  return saved(std::move(result));
}

}  // namespace architope
