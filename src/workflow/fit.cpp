#include "workflow/fit.h"

#include "discover/discover.h"
#include "ensemble/spread.h"
#include "kernels/random.h"
#include "model/fingerprints.h"
#include "model/intervals.h"
#include "nn/threads.h"
#include "partition/boxes.h"
#include "table/files.h"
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
    const auto& forecast = fitted.forecast;
    return forecast && forecast->model ? forecast->divide(inside, forecast->model) : inside;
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

Intervals calibrate(const Fitted& fitted, std::span<const std::uint64_t> keys) {
  const Validation& validation = fitted.global.validation;
  const Dataset& data = validation.data();
  const Spread spread = fit_spread(fitted.whole.all_held(), validation, keys);
  Intervals intervals{spread.model, {}, sorted_scores(spread.scores)};
  std::vector<Rows> by_part(fitted.routing.partition->size() + 1);
  for (int position = 0; const int row : validation.held()) {
    const int part = fitted.routing.route[row];
    (part < 0 ? by_part.back() : by_part[part]).push_back(position++);
  }
  for (const Rows& own : by_part) {
    const bool enough = std::ssize(own) >= kFewestOwnScores && own.size() < spread.scores.size(0);
    intervals.scores.push_back(enough ? sorted_scores(take_rows(spread.scores, own)) : Tensor());
  }
  if (const auto& forecast = fitted.forecast) {
    // Past the training dates, intervals widen as far as the errors of the latest period did.
    const Tensor errors = (forecast->predicted - take_rows(data.y, forecast->latest)).abs();
    const Tensor scores = errors / forward_rows(*spread.model, data.x, forecast->latest);
    const auto high = [](const Tensor& all) {
      return Distribution(to_vector<double>(all)).quantile(0.9);
    };
    const double factor = high(sorted_scores(scores)) / std::max(high(intervals.pooled), 1e-9);
    if (factor > 1)
      intervals.spread = forecast->divide(spread.model, blend({spread.model}, {{factor}}));
  }
  intervals.spread->eval();
  return intervals;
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
  auto own_ranked = ranked;
  std::erase_if(own_ranked,
                [&](const Influence& each) { return each.column >= problem.schema.inputs.size(); });
  if (!options.no_neighbours && !race.forward && !runner.cut_short()) {
    fitted.correction =
        fit_correction(global.mixture, global.validation, ranked, keys, race.effort);
  }
  if (!automatic)
    fitted.specialists = fit_specialists(global, fitted.correction, fitted.routing, race.effort);
  if (automatic && !runner.cut_short()) find_parts(fitted, own_ranked, race.effort);
  declare_zeros(fitted, options);
  if (!race.forward)
    fitted.forecast = fit_forecast(global, fitted.correction, own_ranked, rows, race.effort);

  fitted.fallback = corrected(global.mixture, fitted.correction);
  fitted.whole = with_specialists(fitted.fallback, global.validation, fitted.specialists);
  fitted.model = assemble_fitted(fitted, problem, options);
  for (auto* held : {&fitted.fallback.held, &fitted.whole.held}) {
    for (Tensor& values : *held)
      values = fitted.model.floor ? fitted.model.floor->forward(values) : values;
  }
  fitted.model.intervals = calibrate(fitted, keys);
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
