#include "fit/fit.h"

#include "base/message.h"
#include "base/random.h"
#include "base/threads.h"
#include "discover/discover.h"
#include "fit/calibration.h"
#include "model/parts.h"
#include "options/table.h"
#include "problem/inherit.h"
#include "problem/leaks.h"
#include "problem/shapes.h"
#include "table/files.h"

namespace architope {
namespace {

/// Past this many rows, two small hold-outs measure as well as whole folds do, for half the work.
constexpr std::size_t kMostFoldedRows = 100'000;

RaceOptions race_options(const Problem& problem, const Options& options, const Model* like) {
  RaceOptions race{plan_for(options.effort), !problem.times.empty(), options.trials,
                   options.candidates, like != nullptr};
  if (like == nullptr) return race;
  race.candidates = Json::array();
  for (const Record::Member& member : like->record.members) {
    const Candidate stored = stored_candidate(*like, member);
    const std::size_t rows = like->record.rows;
    const bool alike = problem.train.size() < 2 * rows && rows < 2 * problem.train.size();
    race.candidates.push_back(alike ? stored : resized(stored, rows, problem.train.size()));
  }
  return race;
}

void find_parts(Fitted& fitted, const std::vector<Influence>& ranked,
                const std::vector<Influence>& own_ranked, const EffortPlan& effort) {
  auto found = discover_parts(fitted.ensemble, fitted.correction, ranked, own_ranked, effort);
  if (!found) {
    fitted.remarks.emplace_back(
        "One part is best: no partition that was tried lowered the error beyond noise.");
    return;
  }
  fitted.routing = std::move(found->routing);
  fitted.parts = std::move(found->parts);
  if (!found->column.empty()) fitted.partition = found->column;
  fitted.remarks.push_back(fmt::format(
      "Found {} parts{}, which lower the error by {:.0f}%.", fitted.routing.partition->size(),
      found->column.empty() ? "" : fmt::format(R"( in "{}")", found->column), 100 * found->gain));
}

/// A part that is declared zero has no network to choose, and its errors are its targets.
void declare_zeros(Fitted& fitted, const Names& names, const ModulePtr& zero) {
  for (const std::string& name : names)
    impose(fitted.parts[part_index(fitted.routing.partition->names(), name)], zero, "zero");
}

std::vector<PartModel> part_models(Fitted& fitted, const Problem& problem) {
  const Validation& validation = fitted.ensemble.validation;
  const std::optional<Forecast>& forecast = fitted.forecast;
  const auto part_model = [&](const ModulePtr& inside, PartFit* own) {
    PartModel part{.dates = dates_of(problem.schema.inputs, problem.time_column())};
    std::tie(part.base, part.correction) = split_blend(inside, fitted.correction.model);
    if (!forecast || inside->kind() == "constant") return part;
    // A part with too few recent rows to show its own level takes that of f_0.
    if (own != nullptr && forecast->model && !shows_level(*forecast, own->validation.whole->train))
      own = nullptr;
    const ModulePtr beyond = !forecast->model ? inside
                             : own != nullptr ? part_beyond(*own, forecast->model)
                                              : forecast->model;
    part.beyond = following_level(beyond, *forecast, *validation.objective,
                                  (own != nullptr ? own->validation : validation).whole->train);
    if (part.beyond == inside) part.beyond = nullptr;
    return part;
  };
  std::vector<PartModel> parts;
  parts.reserve(fitted.parts.size() + 1);
  for (PartFit& part : fitted.parts)
    parts.push_back(part.wins ? part_model(part.best->model, &part) : PartModel());
  parts.push_back(part_model(fitted.f0.model, nullptr));
  return parts;
}

std::optional<Forecast> forecast_of(const Fitted& fitted, const Problem& problem,
                                    const std::vector<Influence>& ranked,
                                    const EffortPlan& effort) {
  const Validation& validation = fitted.ensemble.validation;
  if (problem.time_column() >= 0)
    return forward_forecast(fitted.whole, validation, problem.time_column());
  const std::optional<int> date = leading_date(problem.data, ranked);
  if (!date || !problem.times.empty()) return {};
  std::vector<Candidate> candidates;
  for (const Trial* member : fitted.ensemble.heaviest(effort.explores ? 3 : 1))
    candidates.push_back(member->candidate);
  if (effort.explores) {
    // Each twice: with the date as a number, and without.
    const Json network = {{"power", 0.5}},
               trees = {{"family", "trees"}, {"power", 0}, {"epochs", 600}, {"leaf-rows", 5}},
               plain = Json::array({network, network, trees, trees});
    std::ranges::copy(suited_candidates(plain, problem.learned, validation.whole->train,
                                        validation.objective->task(), true),
                      std::back_inserter(candidates));
  }
  return fit_forecast(validation, candidates, *date, validation.whole->train);
}

}  // namespace

Folds validation_folds(const Problem& problem, const Rows& rows, int count, int seed,
                       std::span<const std::uint64_t> keys) {
  const bool large = rows.size() > kMostFoldedRows;
  Folds folds;
  for (int k = 0; k < 2 && large && problem.times.empty() && problem.stated_folds.empty(); ++k) {
    const std::uint64_t slices = std::max<std::uint64_t>(8, rows.size() / 40'000);
    Fold fold;
    for (const int row : rows) {
      (derive_seed(seed, keys[row]) % slices == k ? fold.held : fold.train).push_back(row);
    }
    if (!fold.held.empty() && !fold.train.empty())
      folds.push_back(std::make_shared<Fold>(std::move(fold)));
  }
  if (folds.size() < 2)
    folds = problem.folds(rows, large ? 2 : std::clamp<int>(rows.size() / kPooledRows, 2, count),
                          seed, keys);
  if (folds.empty()) {
    const Bookkeeping& named = problem.bookkeeping;
    const std::string& column = !named.fold.empty()  ? named.fold
                                : named.time.empty() ? named.group
                                                     : named.time;
    throw DataError(
        column.empty()
            ? fmt::format("All rows of {} are the same, so none can be held out. Add others.",
                          problem.source)
            : fmt::format(
                  R"(Column "{}" has one value in these rows, so none can be held out by it.)",
                  column));
  }
  return folds;
}

Candidate stored_candidate(const Model& model, const Record::Member& member) {
  return read_candidate(member.settings, "the model's settings", {.loss = model.task});
}

Model fit_model(const Problem& problem, const Options& options, const Context& context,
                Runner& runner, const Model* like, const std::function<void(Fitted&)>& look) {
  const Dataset& data = problem.data;
  const RaceOptions race = race_options(problem, options, like);
  const bool automatic =
      like == nullptr && problem.partition.kind == PartitionSpec::Kind::automatic;
  Rows rows = problem.train;
  std::ranges::sort(rows);
  Fitted fitted;
  if (!problem.choice.empty()) fitted.remarks.push_back(problem.choice);
  fitted.routing =
      route_rows(like != nullptr ? like->network->partition()
                                 : fit_partition(problem.partition, data, rows, options.seed),
                 data);
  for (const std::string& name : options.zero) part_index(fitted.routing.partition->names(), name);
  const ModulePtr zero =
      options.zero.empty() ? nullptr : zero_network(problem, *fitted.routing.partition);
  fitted.partition = like != nullptr ? like->record.partition : options.partition;
  for (const std::string& warning : leak_warnings(problem)) context.note(warning);

  const bool at_random = problem.is_held_out_at_random();
  std::optional<Groups> groups =
      at_random ? find_groups(problem.schema.inputs, data, rows) : std::nullopt;
  const bool copies = groups && groups->copies;
  const auto keys = copies ? groups->keys : problem.row_keys();
  const Objective objective(problem.task, problem.learned, rows);
  Referee referee;
  const Folds folds = validation_folds(problem, rows, options.folds, options.split_seed, keys);
  fitted.ensemble = fit_ensemble({&runner,
                                  &objective,
                                  folds,
                                  static_cast<std::uint64_t>(options.seed),
                                  {},
                                  &referee,
                                  std::make_shared<Fold>(Fold{rows})},
                                 race);
  const Ensemble& ensemble = fitted.ensemble;
  const auto ranked = influences(*ensemble.mixture.by_fold[0], data, rows);
  const auto own_ranked = among_first(ranked, problem.schema.inputs.size());
  if (!race.forward && !runner.cut_short()) {
    fitted.correction = fit_correction(ensemble.mixture, ensemble.validation, ranked,
                                       keeps_rows(options), race.effort);
  }
  if (crosses_directions(*fitted.routing.partition, data.inputs)) {
    fitted.parts.resize(fitted.routing.partition->size());
    fitted.remarks.push_back(
        message("The parts share one model, because a column of --increasing or --decreasing "
                "decides them."));
  } else if (!automatic) {
    fitted.parts = fit_routed_parts(ensemble, fitted.correction, fitted.routing, race.effort);
  }
  if (automatic && !runner.cut_short()) find_parts(fitted, ranked, own_ranked, race.effort);
  declare_zeros(fitted, options.zero, zero);
  fitted.f0 = corrected(ensemble.mixture, fitted.correction);
  fitted.whole = with_parts(fitted.f0, ensemble.validation, fitted.parts, fitted.routing);
  fitted.forecast = forecast_of(fitted, problem, own_ranked, race.effort);
  if (at_random && !copies)
    fitted.strangers = try_strangers(ensemble, std::move(groups), own_ranked, problem, options);

  Model& model = fitted.model =
      start_model(problem, *fitted.routing.partition, options.allow_negative);
  model.parts = part_models(fitted, problem);

  compose_parts(model, fitted.routing.partition);
  calibrate_scores(fitted, problem);
  calibrate(fitted, problem, keys, own_ranked, race.effort);
  compose_parts(model, fitted.routing.partition);
  write_record(fitted, problem, options);
  if (look) look(fitted);
  return std::move(model);
}

Model fit_and_look(Table table, const Options& given, const Context& caller,
                   const std::function<void(const Fitted&, const Problem&)>& look) {
  const Call call(caller.stop);
  Names warnings = table.warnings;
  const Context context = noting(caller, warnings);
  check_options(given);
  const auto like = given.like.empty() ? std::nullopt : std::optional(load_model(given.like));
  const Options options = like ? inherited(*like, given) : given;
  const Problem problem =
      like ? prepare_like(table, *like, options, context) : prepare(table, options, context);
  table = {};
  if (like) note_lost_split(*like, options.split_column, context);
  for (const std::string& path : {options.out, options.report, options.held_out}) {
    if (!path.empty()) check_writable(path);
  }
  Runner runner(machine_of(options), context);
  std::string report;
  std::vector<Column> held_out;
  Model model =
      fit_model(problem, options, context, runner, like ? &*like : nullptr, [&](Fitted& fitted) {
        fitted.warnings = warnings;
        if (!options.report.empty()) report = render_page(fit_report(fitted, problem));
        if (!options.held_out.empty()) held_out = held_out_columns(fitted, problem);
        if (look) look(fitted, problem);
      });
  if (!options.out.empty() && runner.leads()) save_model(model, options.out);
  if (!options.report.empty() && runner.leads()) write_file(options.report, report);
  if (!options.held_out.empty() && runner.leads()) {
    TableWriter writer(options.held_out);
    writer.write(held_out);
    writer.commit();
  }
  runner.finish();
  return model;
}

Model fit(Table table, const Options& options, const Context& context) {
  return fit_and_look(std::move(table), options, context, {});
}

}  // namespace architope
