#include "discover/links.h"

#include <numeric>

#include "base/random.h"
#include "features/scalings.h"
#include "kernels/nearest.h"

namespace architope {
namespace {

constexpr int kLinksARow = 7, kSteps = 3;

std::vector<Link> nearest_links(const Dataset& data, const Rows& rows,
                                const std::vector<int>& columns) {
  std::vector<Scaling> scalings;
  scalings.reserve(columns.size());
  for (const int j : columns) {
    scalings.push_back(robust_scaling(j, data.inputs[j], Distribution(column_at(data.x, j, rows))));
  }
  const Tensor points = forward_rows(*scaler(scalings), data.x, rows).contiguous();
  const Tensor by_axis = points.t().contiguous();
  std::vector<std::pair<int, int>> pairs;
  for (int i = 0; i < rows.size(); ++i) {
    const float* at = points.data_ptr<float>() + i * columns.size();
    for (const int j : kernels::nearest(by_axis.data_ptr<float>(), columns.size(), rows.size(), at,
                                        at, kLinksARow + 1)) {
      if (i != j) pairs.emplace_back(std::min(i, j), std::max(i, j));
    }
  }
  std::ranges::sort(pairs);
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  std::vector<Link> links;
  links.reserve(pairs.size());
  for (const auto& [i, j] : pairs) links.push_back({i, j});
  return links;
}

/// Moves each node to the neighbouring group that most raises the modularity, until none moves.
std::vector<int> move_nodes(int nodes, const std::vector<Link>& links, double resolution) {
  std::vector<std::vector<std::pair<int, double>>> around(nodes);
  std::vector<double> degree(nodes);
  for (const auto& [i, j, weight] : links) {
    degree[i] += weight;
    degree[j] += weight;
    if (i == j) continue;
    around[i].emplace_back(j, weight);
    around[j].emplace_back(i, weight);
  }
  const double crowding = resolution / std::reduce(degree.begin(), degree.end(), 1e-12);
  std::vector<int> group = indices(nodes), order = group;
  std::vector<double> mass = degree, pull(nodes);
  Random(0).shuffle(order);
  for (int pass = 0, moved = 1; pass < 20 && moved > 0; ++pass) {
    moved = 0;
    for (const int node : order) {
      for (const auto& [other, weight] : around[node]) pull[group[other]] += weight;
      mass[group[node]] -= degree[node];
      const auto gain = [&](int to) { return pull[to] - crowding * degree[node] * mass[to]; };
      int best = group[node];
      for (const auto& [other, weight] : around[node]) {
        if (gain(group[other]) > gain(best) + 1e-12) best = group[other];
      }
      for (const auto& [other, weight] : around[node]) pull[group[other]] = 0;
      moved += static_cast<int>(best != group[node]);
      mass[group[node] = best] += degree[node];
    }
  }
  return group;
}

}  // namespace

std::vector<Link> smooth_links(Module& model, const Dataset& data, const Rows& rows,
                               const std::vector<int>& columns, int threads) {
  std::vector<Link> links = nearest_links(data, rows, columns);
  Rows firsts, seconds;
  for (const Link& link : links) {
    firsts.push_back(link.first);
    seconds.push_back(link.second);
  }
  const Tensor x = take_rows(data.x, rows), axes = to_indices(columns);
  const Tensor from = take_rows(x.index_select(1, axes), firsts);
  const Tensor to = take_rows(x.index_select(1, axes), seconds);
  const Tensor moving = take_rows(x, firsts), at_rows = forward_rows(model, x, threads);
  std::vector<Tensor> path = {take_rows(at_rows, firsts)};
  for (int step = 1; step <= kSteps; ++step) {
    moving.index_copy_(1, axes, from.lerp(to, 1.0 * step / kSteps));
    const bool arrived = step == kSteps && columns.size() == x.size(1);
    path.push_back(arrived ? take_rows(at_rows, seconds) : forward_rows(model, moving, threads));
  }
  const Tensor rises = at::stack(path).diff(1, 0);
  const Tensor bend = ((rises.amax(0) - rises.amin(0)) / at_rows.std(0).clamp_min(1e-300)).sum(1);
  const Tensor ratio = bend / (3 * bend.median() + 1e-9);
  const auto weights = to_vector<double>((ratio.square() + 1).pow(-2).nan_to_num(0));
  for (std::size_t i = 0; i < links.size(); ++i) links[i].weight = weights[i];
  return links;
}

int renumber(std::vector<int>& labels) {
  std::map<int, int> numbers;
  for (int& label : labels) label = numbers.emplace(label, numbers.size()).first->second;
  return static_cast<int>(numbers.size());
}

std::vector<int> communities(int points, std::vector<Link> links, double resolution) {
  std::vector<int> labels = indices(points);
  for (int nodes = points;;) {
    std::vector<int> group = move_nodes(nodes, links, resolution);
    const int groups = renumber(group);
    for (int& label : labels) label = group[label];
    if (groups == std::exchange(nodes, groups)) return labels;
    std::map<std::pair<int, int>, double> sums;
    for (const auto& [i, j, weight] : links) sums[std::minmax(group[i], group[j])] += weight;
    links.clear();
    for (const auto& [ends, weight] : sums) links.push_back({ends.first, ends.second, weight});
  }
}

}  // namespace architope
