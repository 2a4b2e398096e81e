#pragma once

#include "architope/registry.h"
#include "architope/training.h"
#include "features/recipe.h"

namespace architope {

/// All that decides one sub-network, but for its rows and its seed.
struct Candidate {
  std::string family = "dense";
  Json network = Json::object();  ///< The family's own settings; absent ones take its defaults.
  Recipe recipe;
  Training training;
};

/// An unknown family is a UsageError.
const Family& find_family(const std::string& name);

ModulePtr make_network(const Candidate& candidate, int inputs, int outputs, std::uint64_t seed);

/// `base`, changed by the keys of `settings`. Errors name keys under `path`.
Candidate read_candidate(const Json& settings, const std::string& path, Candidate base = {});

/// Every setting, as `read_candidate` reads them.
void to_json(Json& json, const Candidate& candidate);

/// Up to `count` distinct points of a grid: `space` gives each key one value or a list of them.
std::vector<Candidate> sample_candidates(const Json& space, const std::string& path,
                                         const Candidate& base, int count, std::uint64_t seed);

/// Multiply-adds for a row and an epoch, roughly: enough to start long jobs first.
double cost_per_row(const Candidate& candidate, int columns);

}  // namespace architope
