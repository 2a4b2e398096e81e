#pragma once

#include "architope/learner.h"
#include "base/fields.h"

namespace architope {

/// An unknown family is a UsageError.
const Learner& find_learner(const std::string& family);

inline const Learner& learner_of(const Candidate& candidate) {
  return find_learner(candidate.family);
}

/// `Learner::cost`, for all its epochs.
double cost_of(const Candidate& candidate, std::size_t rows, const Dataset& data);

/// `settings` of the family `from`, without those that mean something else or nothing to `to`.
Json carried_over(Json settings, const std::string& from, const std::string& to);

/// `base`, changed by the keys of `settings`. Errors name keys under `path`.
Candidate read_candidate(const Json& settings, const std::string& path, Candidate base = {});

/// `candidate`, with those of `settings` that its learner has.
Candidate where_known(const Json& settings, const Candidate& candidate);

/// Every setting, as `read_candidate` reads them.
void to_json(Json& json, const Candidate& candidate);

/// Up to `count` distinct points of a grid: `space` gives each key one value or a list of them.
std::vector<Candidate> sample_candidates(const Json& space, const std::string& path,
                                         const Candidate& base, int count, std::uint64_t seed);

}  // namespace architope
