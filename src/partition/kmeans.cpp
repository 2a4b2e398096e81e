#include "partition/kmeans.h"

#include <fmt/ranges.h>

#include "base/random.h"
#include "features/scalings.h"
#include "partition/gate.h"

namespace architope {
namespace {

/// k-means++: each centre is drawn in proportion to the squared distance from those before it.
Tensor spread_centres(const Tensor& points, int clusters, std::uint64_t seed) {
  Random random(seed);
  std::vector<Tensor> centres = {points[random.below(points.size(0))]};
  Tensor nearest = (points - centres[0]).square().sum(1);
  while (centres.size() < clusters && nearest.max().item<double>() > 0) {
    const Tensor running = nearest.cumsum(0);
    const double draw = random.uniform() * running[-1].item<double>();
    centres.push_back(points[running.le(draw).sum().item<std::int64_t>()]);
    nearest = at::minimum(nearest, (points - centres.back()).square().sum(1));
  }
  return at::stack(centres);
}

/// The nearest centre is the one with the largest c.x - |c|^2 / 2: an affine map.
ModulePtr nearness(const Tensor& centres) {
  return std::make_shared<Dense>(std::vector{centres.t().to(at::kFloat).contiguous(),
                                             (centres.square().sum(1) / -2).to(at::kFloat)},
                                 Activation::relu);
}

}  // namespace

PartitionPtr kmeans_partition(const Dataset& data, const Rows& rows,
                              const std::vector<int>& columns, int clusters, std::uint64_t seed) {
  const Rows sample = sample_rows(rows, std::max(20'000, 20 * clusters), seed);
  std::vector<Scaling> scalings;
  for (const int column : columns) {
    if (data.inputs[column].kind == ColumnKind::category) {
      throw DataError(fmt::format(R"(Column "{}" holds text, and k-means needs numbers.)",
                                  data.inputs[column].name));
    }
    const Distribution values(column_at(data.x, column, sample));
    Scaling& scaling = scalings.emplace_back(coarse_scaling(column, values));
    scaling.low = scaling.centre - 1e6 / std::max(scaling.factor, 1e-150);
    scaling.high = scaling.centre + 1e6 / std::max(scaling.factor, 1e-150);
  }
  const ModulePtr standardise = scaler(scalings);
  const Tensor points = forward_rows(*standardise, data.x, sample).to(at::kDouble);
  Tensor centres = spread_centres(points, clusters, seed), owner;
  for (int round = 0; round < 100; ++round) {
    const Tensor nearest = forward_rows(*nearness(centres), points).argmax(1);
    if (owner.defined() && owner.equal(nearest)) break;
    owner = nearest;
    const Tensor counts = at::bincount(owner, {}, centres.size(0)).unsqueeze(1);
    centres = at::where(counts > 0, at::zeros_like(centres).index_add_(0, owner, points) / counts,
                        centres);
  }
  std::vector<std::string> names, rules;
  for (int k = 0; k < centres.size(0); ++k) {
    std::vector<std::string> place;
    for (int j = 0; j < columns.size(); ++j) {
      const Scaling& s = scalings[j];
      const double value = s.centre + (s.factor > 0 ? centres[k][j].item<double>() / s.factor : 0);
      place.push_back(fmt::format("{} {:.5g}", data.inputs[columns[j]].name, value));
    }
    names.push_back(fmt::format("cluster{}", k + 1));
    rules.push_back(fmt::format("nearest to {}", fmt::join(place, ", ")));
  }
  return gate_partition(chain({standardise, nearness(centres)}), names, rules, columns);
}

}  // namespace architope
