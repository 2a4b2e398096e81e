#include "workflow/compare.h"

#include <numeric>

#include "nn/threads.h"
#include "table/files.h"
#include "workflow/fit.h"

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
/// the index of the entrant's first search.
Search fallback_search(const Entrant& entrant, const Problem& problem, std::size_t first) {
  const Plan& plan = entrant.plan;
  const auto largest =
      std::ranges::max_element(plan.searches, {}, [](auto& s) { return s.rows.size(); });
  return {entrant.result.name + " f_0",
          {},
          plan.outside.size() >= kFewestRowsOfFallback ? plan.outside : problem.train,
          {},
          first + (largest - plan.searches.begin())};
}

void build_model(Entrant& entrant, const SearchResult* fallback, const Problem& problem,
                 const Options& options) {
  const Plan& plan = entrant.plan;
  ComparedModel& result = entrant.result;
  std::vector<ModulePtr> parts(plan.partition->size());
  for (std::size_t s = 0; s < entrant.searches.size(); ++s) {
    const SearchResult& search = entrant.searches[s];
    const int part = plan.parts[s];
    if (part >= 0) parts[part] = search.model;
    result.total_seconds += search.seconds;
    result.parallel_seconds = std::max(result.parallel_seconds, search.seconds);
    result.chosen[part < 0 ? "all" : plan.partition->names()[part]] = winner_of(search);
  }
  if (fallback != nullptr) result.fallback_seconds = fallback->seconds;
  result.model = assemble(problem, options, plan.partition,
                          (fallback != nullptr ? *fallback : entrant.searches[0]).model, parts);
  result.model.card.update({{"made_by", "compare"}, {"chosen", result.chosen}});
}

void score(Entrant& entrant, const Problem& problem, int threads) {
  ComparedModel& result = entrant.result;
  const auto on = [&](const Rows& rows, Metrics& metrics) {
    Tensor values = result.model.predict(problem.encoded(rows), 0, threads).values;
    metrics = measure(values, take_rows(problem.data.y, rows), problem.weights(rows));
    return values;
  };
  on(problem.train, result.train);
  entrant.test_predictions = on(problem.test, result.test);
  result.model.card["test"] = result.test;
}

std::vector<Entrant> run_once(const std::vector<Contender>& contenders, const Problem& problem,
                              const Objective& objective, const Options& options,
                              const Context& context, Runner& runner) {
  // Planned before any training, so that a bad setting is refused at once.
  std::vector<Entrant> entrants;
  const PartitionPtr stated =
      fit_partition(problem.partition, problem.data, problem.train, options.seed);
  for (const Contender& contender : contenders) {
    // Not in one pair of braces: GCC destroys a nested aggregate twice if a later member throws.
    Entrant& entrant = entrants.emplace_back();
    entrant.result.name = contender.name;
    if (!contender.fit) entrant.plan = plan_searches(contender, problem, stated, options);
  }
  PartitionPtr found;
  for (std::size_t c = 0; c < contenders.size(); ++c) {
    if (!contenders[c].fit) continue;
    ComparedModel& result = entrants[c].result;
    const double before = seconds_so_far(runner);
    result.model = fit_model(problem, options, context, runner);
    result.parallel_seconds = result.total_seconds = seconds_so_far(runner) - before;
    result.chosen = result.model.card["members"];
    if (problem.partition.kind == PartitionSpec::Kind::automatic)
      found = result.model.network->partition();
  }

  const auto needs_fallback = [](const Entrant& entrant) { return entrant.plan.parts[0] >= 0; };
  std::vector<Search> searches;
  for (std::size_t c = 0; c < contenders.size(); ++c) {
    Plan& plan = entrants[c].plan;
    if (found && contenders[c].partitioned)
      plan = plan_searches(contenders[c], problem, found, options);
    const std::size_t first = searches.size();
    searches.insert(searches.end(), plan.searches.begin(), plan.searches.end());
    if (plan.partition && needs_fallback(entrants[c]))
      searches.push_back(fallback_search(entrants[c], problem, first));
  }
  auto results = grid_search(runner, objective, searches, options.search == "racing", options.seed);
  auto next = results.begin();
  for (Entrant& entrant : entrants) {
    while (entrant.searches.size() < entrant.plan.searches.size())
      entrant.searches.push_back(std::move(*next++));
    if (entrant.plan.partition)
      build_model(entrant, needs_fallback(entrant) ? &*next++ : nullptr, problem, options);
    score(entrant, problem, options.threads);
  }
  return entrants;
}

}  // namespace

std::vector<ComparedModel> compare(Table table, const Options& options, const Context& context) {
  const SerialTorch serial;
  const std::vector<Contender> contenders = read_contenders(options);
  const Problem problem =
      prepare(std::exchange(table, {}), options, context, columns_for(contenders));
  const Objective objective(parse_loss(options.loss), problem.data, problem.train);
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
  Runner runner(options, context);
  std::vector<Entrant> entrants;
  for (Options seeded = options; seeded.seed < options.seed + options.repeats; ++seeded.seed) {
    const auto repeat = run_once(contenders, problem, objective, seeded, context, runner);
    if (entrants.empty()) entrants = repeat;
    for (std::size_t c = 0; c < repeat.size(); ++c)
      entrants[c].result.repeats.push_back(repeat[c].result.test.mae);
  }
  if (!options.out.empty() && options.curves) write_curves(entrants, objective, options, runner);
  if (!options.out.empty() && runner.leads()) write_comparison(entrants, problem, options, runner);
  runner.finish();

  std::vector<ComparedModel> results;
  results.reserve(entrants.size());
  for (Entrant& entrant : entrants) results.push_back(std::move(entrant.result));
  return results;
}

}  // namespace architope
