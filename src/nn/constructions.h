#pragma once

#include "architope/nn.h"

// The lecture's networks, in float64. Each evaluates only the units that decide a row, so that a
// million of them cost little more than ten. A row with a missing input gives NaN.
namespace architope {

/// sum_j a_j 1[x >= b_j], for rising `thresholds` b. It holds the partial sums of the weights a,
/// as `levels`: adding the weights up again would gather the rounding of each.
ModulePtr threshold_network(const std::vector<double>& thresholds,
                            const std::vector<double>& levels);

/// The n^`dim` cells that n + 1 rising `edges` cut on each axis, the last axis changing fastest.
/// A cell holds its low edges and not its high ones.
struct Grid {
  std::vector<double> edges;
  int dim = 1;
};

/// bias + sum_c w_c relu(sum_i t_{c,i}(x_i) - (dim - 1)). The trapezoid t_{c,i} rises over the
/// `gamma` before the cell's low edge, and falls over the `gamma` before its high edge.
/// The edges must be evenly spaced to within a quarter of a cell, and `gamma` at most an eighth.
ModulePtr box_network(const Grid& grid, double gamma, const Tensor& weights, double bias);

/// One part for each cell, with its name and its rule.
PartitionPtr grid_partition(const Grid& grid, const std::vector<std::string>& names,
                            const std::vector<std::string>& rules);

/// activation(((x - centre) / radius) `weights` + `biases`), for weights [inputs, units]. The
/// activation is one of `Dense`'s, or "square".
ModulePtr fixed_layer(double centre, double radius, const Tensor& weights, const Tensor& biases,
                      const std::string& activation);

}  // namespace architope
