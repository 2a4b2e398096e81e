#include "workflow/fit.h"

#include "discover/discover.h"
#include "kernels/random.h"
#include "model/fingerprints.h"
#include "nn/threads.h"
#include "partition/boxes.h"
#include "table/files.h"
#include "workflow/calibration.h"
#include "workflow/leaks.h"
#include "workflow/reading.h"

namespace architope {
namespace {

/// Past this many rows, two small hold-outs measure as well as whole folds do, for half the work.
constexpr std::size_t kMostFoldedRows = 100'000;

RaceOptions race_options(const Problem& problem, const Options& options, const Model* like) {
  RaceOptions race{parse_loss(options.loss), parse_effort(options.effort), !problem.times.empty(),
                   options.trials,           options.candidates,           like != nullptr,
                   !options.report.empty()};
  if (like == nullptr) return race;
  race.candidates = Json::array();
  for (const Json& member : like->card["members"]) {
    const Candidate stored = read_candidate(member["settings"], "the model's settings");
    const std::size_t rows = like->card["rows"];
    const bool alike = problem.train.size() < 2 * rows && rows < 2 * problem.train.size();
    race.candidates.push_back(alike ? stored : resized(stored, rows, problem.train.size()));
  }
  return race;
}

void find_parts(Fitted& fitted, const std::vector<Influence>& ranked, Effort effort) {
  auto found = discover_parts(fitted.global, fitted.correction, ranked, effort);
  if (!found) {
    fitted.remarks.emplace_back(
        "One part is best: no partition that was tried lowered the error beyond noise.");
    return;
  }
  fitted.routing = std::move(found->routing);
  fitted.specialists = std::move(found->specialists);
  if (!found->column.empty()) fitted.partition = found->column;
  fitted.remarks.push_back(fmt::format(
      "Found {} parts{}, which lower the error by {:.0f}%.", fitted.routing.partition->size(),
      found->column.empty() ? "" : fmt::format(R"( in "{}")", found->column), 100 * found->gain));
}

/// A part that is declared zero has no network to choose, and its errors are its targets.
void declare_zeros(Fitted& fitted, const Options& options) {
  for (const std::string& name : options.zero) {
    Specialist& specialist =
        fitted.specialists[part_index(fitted.routing.partition->names(), name)];
    const ModulePtr zero = constant(std::vector<double>(specialist.fallback.held[0].size(1)));
    specialist.own = {zero, std::vector(specialist.fallback.held.size(), zero)};
    for (const Tensor& held : specialist.fallback.held)
      specialist.own->held.push_back(at::zeros_like(held));
    specialist.uses = "zero";
  }
}

Model assemble_fitted(const Fitted& fitted, const Problem& problem, const Options& options) {
  const auto guarded = [&](const ModulePtr& inside) {
    return divide_by_dates(problem.schema.inputs, inside,
                           fitted.forecast ? fitted.forecast->model : nullptr);
  };
  std::vector<ModulePtr> parts;
  parts.reserve(fitted.specialists.size());
  for (const Specialist& part : fitted.specialists)
    parts.push_back(part.own ? guarded(part.own->model) : nullptr);
  Model model =
      assemble(problem, options, fitted.routing.partition, guarded(fitted.fallback.model), parts);
  model.fingerprints =
      fingerprints_of(row_fingerprints(problem.encoded_all(), problem.data.y, problem.train));
  return model;
}

}  // namespace

Folds validation_folds(const Problem& problem, const Rows& rows, const Options& options,
                       std::span<const std::uint64_t> keys) {
  const bool large = rows.size() > kMostFoldedRows;
  Folds folds;
  for (int k = 0; k < 2 && large && problem.times.empty(); ++k) {
    const std::uint64_t slices = std::max<std::uint64_t>(8, rows.size() / 40'000);
    Fold fold;
    for (const int row : rows) {
      (derive_seed(options.split_seed, keys[row]) % slices == k ? fold.held : fold.train)
          .push_back(row);
    }
    if (!fold.held.empty() && !fold.train.empty())
      folds.push_back(std::make_shared<Fold>(std::move(fold)));
  }
  if (folds.size() < 2)
    folds = problem.folds(rows, large ? 2 : options.folds, options.split_seed, keys);
  if (folds.empty()) {
    const std::string& column = options.time.empty() ? options.group : options.time;
    throw DataError(
        column.empty()
            ? fmt::format("All rows of {} are the same, so none can be held out. Add others.",
                          problem.source)
            : fmt::format(
                  R"(Column "{}" has one value in these rows, so none can be held out by it.)",
                  column));
  }
  if (!problem.times.empty()) folds.push_back(std::make_shared<Fold>(Fold{rows}));
  return folds;
}

Model fit_model(const Problem& problem, const Options& options, const Context& context,
                Runner& runner, const Model* like, std::string* report) {
  const Dataset& data = problem.data;
  const RaceOptions race = race_options(problem, options, like);
  const bool automatic =
      like == nullptr && problem.partition.kind == PartitionSpec::Kind::automatic;
  Rows rows = problem.train;
  std::ranges::sort(rows);
  Fitted fitted;
  fitted.routing =
      route_rows(like != nullptr ? like->network->partition()
                                 : fit_partition(problem.partition, data, rows, options.seed),
                 data);
  for (const std::string& name : options.zero) part_index(fitted.routing.partition->names(), name);
  fitted.partition = like != nullptr ? like->card.value("partition", Json()) : options.partition;
  for (const std::string& warning : leak_warnings(problem)) context.note(warning);

  const auto keys = problem.row_keys();
  const Objective objective(race.loss, data, rows);
  fitted.global = fit_global({&runner, &objective, validation_folds(problem, rows, options, keys),
                              static_cast<std::uint64_t>(options.seed)},
                             race);
  const Global& global = fitted.global;
  const auto ranked = influences(*global.leader().outcomes[0].model, data, rows);
  const auto own_ranked = among_first(ranked, problem.schema.inputs.size());
  if (!options.no_neighbours && !race.forward && !runner.cut_short()) {
    fitted.correction =
        fit_correction(global.mixture, global.validation, ranked, keys, race.effort);
  }
  if (!automatic)
    fitted.specialists = fit_specialists(global, fitted.correction, fitted.routing, race.effort);
  if (automatic && !runner.cut_short()) find_parts(fitted, own_ranked, race.effort);
  declare_zeros(fitted, options);
  if (!race.forward) {
    fitted.forecast = fit_forecast(global.validation, global.leader().candidate,
                                   leans_on_nearby_dates(global, fitted.correction), own_ranked,
                                   rows, race.effort);
  }

  fitted.fallback = corrected(global.mixture, fitted.correction);
  fitted.whole = with_specialists(fitted.fallback, global.validation, fitted.specialists);
  fitted.model = assemble_fitted(fitted, problem, options);
  for (auto* held : {&fitted.fallback.held, &fitted.whole.held}) {
    for (Tensor& values : *held)
      values = fitted.model.floor ? fitted.model.floor->forward(values) : values;
  }
  fitted.model.intervals = calibrate(fitted, problem, keys);
  write_card(fitted, problem, options);
  if (report != nullptr) *report = fit_report(fitted, problem);
  return std::move(fitted.model);
}

Model fit(Table table, const Options& given, const Context& context) {
  const SerialTorch serial;
  const auto like = given.like.empty() ? std::nullopt : std::optional(load_model(given.like));
  const Options options = like ? inherited_options(*like, given) : given;
  const Problem problem =
      like ? prepare_like(table, *like, options, context) : prepare(table, options, context);
  table = {};
  if (like) note_lost_split(*like, options, context);
  for (const std::string& path : {options.out, options.report}) {
    if (!path.empty()) check_writable(path);
  }
  Runner runner(options, context);
  std::string report;
  Model model = fit_model(problem, options, context, runner, like ? &*like : nullptr,
                          options.report.empty() ? nullptr : &report);
  if (!options.out.empty() && runner.leads()) save_model(model, options.out);
  if (!options.report.empty() && runner.leads()) write_file(options.report, report);
  runner.finish();
  return model;
}

}  // namespace architope
