#pragma once

#include "architope/nn.h"
#include "architope/schema.h"

// Names for a user's own networks and partitions, so that a configuration can ask for them. To save
// and reopen them, also pass their kind to `register_kind`. Register before any search starts.
namespace architope {

/// A family of sub-networks, from float32 features to scaled targets.
struct Family {
  /// Runs with LibTorch's global generator seeded, so that torch modules start alike on every run.
  std::function<ModulePtr(int inputs, int outputs, const Json& settings, std::uint64_t seed)> make;
  /// Each of its settings, with the list of values that a search tries; the first is the default.
  Json space = Json::object();
  /// Change it whenever the family's code changes. While it is empty, its jobs are not journaled.
  std::string journal_key;
};

bool register_family(const std::string& name, Family family);

/// Fits a partition to `x`, the training rows in the layout of `encode`.
using PartitionFitter = std::function<PartitionPtr(const std::vector<Input>& inputs,
                                                   const Tensor& x, const Json& settings)>;

bool register_partition(const std::string& name, PartitionFitter fitter);

}  // namespace architope
