#include "paper/compare.h"

#include <numeric>

#include "base/threads.h"
#include "fit/fit.h"
#include "model/explain.h"
#include "model/record.h"
#include "options/table.h"
#include "table/files.h"

namespace architope {
namespace {

constexpr std::size_t kFewestRowsOfFallback = 50;

const Candidate& winner_of(const SearchResult& search) {
  return search.trials[search.winner].candidate;
}

double seconds_so_far(const Runner& runner) {
  double seconds = 0;
  for (const auto& round : runner.job_seconds()) seconds += std::reduce(round.begin(), round.end());
  return seconds;
}

/// f_0 takes the settings that won in the largest part, with no search of its own. `first` is
/// the index of the model's first search.
Search fallback_search(const SearchedModel& each, const Problem& problem, std::size_t first) {
  const Plan& plan = each.plan;
  const auto largest =
      std::ranges::max_element(plan.searches, {}, [](auto& s) { return s.rows.size(); });
  return {each.result.name + " f_0",
          {},
          plan.outside.size() >= kFewestRowsOfFallback ? plan.outside : problem.train,
          {},
          first + (largest - plan.searches.begin())};
}

void build_model(SearchedModel& each, const SearchResult* fallback, const Problem& problem,
                 const Options& options) {
  const Plan& plan = each.plan;
  ComparedModel& result = each.result;
  std::vector<ModulePtr> parts(plan.partition->size());
  for (std::size_t s = 0; s < each.searches.size(); ++s) {
    const SearchResult& search = each.searches[s];
    const int part = plan.parts[s];
    if (part >= 0) parts[part] = search.model;
    result.total_seconds += search.seconds;
    result.parallel_seconds = std::max(result.parallel_seconds, search.seconds);
    result.chosen[part < 0 ? "all" : plan.partition->names()[part]] = winner_of(search);
  }
  if (fallback != nullptr) result.fallback_seconds = fallback->seconds;

  for (const auto& name : options.zero) {
    if (!parts.empty())
      parts[part_index(plan.partition->names(), name)] = zero_network(problem, *plan.partition);
  }
  Model& model = result.model = start_model(problem, *plan.partition, options.allow_negative);
  model.network = std::make_shared<ArchitopeModule>(
      plan.partition, (fallback != nullptr ? *fallback : each.searches[0]).model, parts);
  model.network->eval();
  model.record.made_by = Record::Maker::compare;
  model.record.chosen = result.chosen;
}

void score(SearchedModel& each, const Problem& problem, int threads) {
  ComparedModel& result = each.result;
  Model& model = result.model;
  const auto outputs = [&](const Rows& rows) {
    return linked(model, model.predict(problem.encoded(rows), 0, threads));
  };
  const Tensor test = each.test_predictions = outputs(problem.test);
  model.record.test = score_of(model, test, problem, problem.test);
  result.test = model.record.test->all;
  result.train = score_of(model, outputs(problem.train), problem, problem.train).all;
}

std::vector<SearchedModel> run_once(const std::vector<ModelSpec>& specs, const Problem& problem,
                                    const Objective& objective, const Options& options,
                                    const Context& context, Runner& runner) {
  // Planned before any training, so that a bad setting is refused at once.
  std::vector<SearchedModel> searched;
  const PartitionPtr stated =
      fit_partition(problem.partition, problem.data, problem.train, options.seed);
  for (const ModelSpec& spec : specs) {
    // Not in one pair of braces: GCC destroys a nested aggregate twice if a later member throws.
    SearchedModel& each = searched.emplace_back();
    each.result.name = spec.name;
    if (!spec.fit) each.plan = plan_searches(spec, problem, stated, options);
  }
  PartitionPtr found;
  for (std::size_t c = 0; c < specs.size(); ++c) {
    if (!specs[c].fit) continue;
    ComparedModel& result = searched[c].result;
    const double before = seconds_so_far(runner);
    result.model = fit_model(problem, options, context, runner);
    result.parallel_seconds = result.total_seconds = seconds_so_far(runner) - before;
    result.chosen = result.model.record.members;
    if (problem.partition.kind == PartitionSpec::Kind::automatic)
      found = result.model.network->partition();
  }

  const auto needs_fallback = [](const SearchedModel& each) { return each.plan.parts[0] >= 0; };
  std::vector<Search> searches;
  for (std::size_t c = 0; c < specs.size(); ++c) {
    Plan& plan = searched[c].plan;
    if (found && specs[c].partitioned) plan = plan_searches(specs[c], problem, found, options);
    const std::size_t first = searches.size();
    searches.insert(searches.end(), plan.searches.begin(), plan.searches.end());
    if (plan.partition && needs_fallback(searched[c]))
      searches.push_back(fallback_search(searched[c], problem, first));
  }
  auto results =
      grid_search(runner, objective, searches, options.search == SearchKind::racing, options.seed);
  auto next = results.begin();
  for (SearchedModel& each : searched) {
    while (each.searches.size() < each.plan.searches.size())
      each.searches.push_back(std::move(*next++));
    if (each.plan.partition)
      build_model(each, needs_fallback(each) ? &*next++ : nullptr, problem, options);
    score(each, problem, options.threads);
  }
  return searched;
}

}  // namespace

std::vector<ComparedModel> compare(Table table, const Options& options, const Context& context) {
  const Call call(context.stop);
  check_options(options);
  const std::vector<ModelSpec> specs = read_model_specs(options);
  const Problem problem = prepare(std::exchange(table, {}), options, context, columns_for(specs));
  const Objective objective(problem.task, problem.learned, problem.train);
  if (!options.out.empty()) {
    const std::filesystem::path folder = options.out;
    std::error_code error;
    std::filesystem::create_directories(folder / "models", error);
    if (error)
      throw DataError(fmt::format("Cannot make the folder {}: {}.", options.out, error.message()));
    for (const char* name :
         {"results.json", "trials.csv", "split.csv", "curves.csv", "report.html"}) {
      refuse_overwrite(options.data, folder / name);
      check_writable(folder / name);
    }
  }
  Runner runner(machine_of(options), context);
  std::vector<SearchedModel> searched;
  for (Options seeded = options; seeded.seed < options.seed + options.repeats; ++seeded.seed) {
    const auto repeat = run_once(specs, problem, objective, seeded, context, runner);
    if (searched.empty()) searched = repeat;
    for (std::size_t c = 0; c < repeat.size(); ++c)
      searched[c].result.repeats.push_back(
          repeat[c].result.test.named(importance_metric(*problem.task)));
  }
  if (!options.out.empty() && options.curves) write_curves(searched, objective, options, runner);
  if (!options.out.empty() && runner.leads()) write_comparison(searched, problem, options, runner);
  runner.finish();

  std::vector<ComparedModel> results;
  results.reserve(searched.size());
  for (SearchedModel& each : searched) results.push_back(std::move(each.result));
  return results;
}

}  // namespace architope
