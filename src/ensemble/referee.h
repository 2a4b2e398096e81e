#pragma once

#include "architope/record.h"
#include "ensemble/policy.h"

namespace architope {

/// The one rule for "better beyond noise". It keeps each decision, for the model's record.
struct Referee {
  /// Whether the losses `after` are lower than `before`, row by row, by all that `bar` asks.
  bool prefers(const Bar& bar, const std::string& subject, std::span<const double> before,
               std::span<const double> after);

  std::vector<Decision> decisions;
};

}  // namespace architope
