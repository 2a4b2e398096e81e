#pragma once

#include "architope/nn.h"
#include "architope/task.h"

// Partitions that go by scores, and so can say how sure they are of a row.
namespace architope {

/// Each row goes to the part with the highest score. If the scores are `calibrated`, their softmax
/// is the probability of each part.
PartitionPtr gate_partition(ModulePtr scores, const std::vector<std::string>& names,
                            const std::vector<std::string>& rules, const std::vector<int>& columns,
                            bool calibrated = false);

/// float64 [rows, parts + 1], the last for no part. Only a calibrated gate gives other than 0 or 1.
Tensor part_probabilities(Partition& partition, const Tensor& x);

/// From rows to float64 [rows, 1]: the log odds of the likeliest part against the next. Null unless
/// the partition is a calibrated gate.
ModulePtr distance_from_border(Partition& partition);

/// Where rows go, and where else those near a border may belong.
struct Routes {
  Tensor part;      ///< int64 [rows], as from the partition.
  Tensor doubtful;  ///< int64 indices of rows; undefined if the partition is always sure.
  Tensor rival;     ///< For each of those, its next likeliest part,
  Tensor share;     ///< and float64 [doubtful, 1]: that part's share of the two probabilities.
};

Routes routes_of(Partition& partition, const Tensor& x);

/// Whether the task predicts a mean. A median lies on the likelier side, and a mean in between.
bool hedges(const Task& task);

/// `scores`, with those of the doubtful rows moved towards `rivals` if the task `hedges`.
Tensor hedged(const Task& task, const Tensor& scores, const Routes& routes, const Tensor& rivals);

/// The `hedged` scores of `network`, as a module.
ModulePtr hedging(std::shared_ptr<ArchitopeModule> network, TaskPtr task);

}  // namespace architope
