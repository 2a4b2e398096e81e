#pragma once

#include "ensemble/correction.h"
#include "ensemble/race.h"

namespace architope {

/// Parts with fewer training rows than this, in any fold, are left to f_0.
inline constexpr std::size_t kFewestPartRows = 60;

/// A partition, and the part of each row of the table as validation must take it: for a learned
/// partition, from a router that did not see the row.
struct Routing {
  PartitionPtr partition;
  std::vector<int> route;  ///< -1 for rows in no part.
};

Routing route_rows(PartitionPtr partition, const Dataset& data);

struct Specialist {
  Validation validation;
  Validated fallback;            ///< f_0 on the part's rows.
  std::optional<Validated> own;  ///< Empty where f_0 does as well.
  std::string uses = "f_0";      ///< In words.
};

/// The leader's networks, to be trained further on the rows of `part`.
Entry tuned_copy(const Global& global, const Validation& part, const std::string& name);

/// For each part, the best of f_0, a tuned copy, networks of its own, and their blends.
std::vector<Specialist> fit_specialists(const Global& global, const Correction& correction,
                                        const Routing& routing, Effort effort);

/// The held-out predictions of `fallback`, with those of each specialist in its part.
Validated with_specialists(Validated fallback, const Validation& validation,
                           const std::vector<Specialist>& specialists);

/// Such as "0.25 f_0 + 0.75 tuned copy". Weights of one name add up.
std::string describe_mixture(const std::vector<std::string>& names,
                             std::span<const double> weights);

}  // namespace architope
