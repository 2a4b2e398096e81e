#include "nn/neighbours.h"

#include "kernels/nearest.h"
#include "nn/archive.h"
#include "nn/fused.h"

namespace architope {
namespace {

constexpr int kCellPoints = 16, kListedPoints = 96, kDeepestCell = 24;

/// Nodes in breadth-first order. A leaf is its own left child and sends no row right.
class CellTree {
 public:
  explicit CellTree(const Tensor& points)
      : by_axis_(points.t().contiguous()), size_(points.size(0)), dims_(points.size(1)) {
    nodes_.emplace_back(all_rows(size_), 0);
    for (int node = 0; node < nodes_.size(); ++node) divide(node);
  }

  [[nodiscard]] State state() const {
    const std::int64_t listed = std::min(kListedPoints, size_);
    return {{{"depth", nodes_.back().second}},
            {},
            {{"axis", to_indices(axes_).unsqueeze(1)},
             {"cut", to_tensor(cuts_)},
             {"left", to_indices(lefts_)},
             {"cell", to_indices(cells_)},
             {"lists", to_tensor(lists_).view({-1, listed})}}};
  }

 private:
  [[nodiscard]] const float* along(int axis) const {
    return by_axis_.data_ptr<float>() + std::int64_t{axis} * size_;
  }

  void divide(int node) {
    Rows rows = std::move(nodes_[node].first);
    const int depth = nodes_[node].second;
    std::vector<float> low(dims_, INFINITY), high(dims_, -INFINITY);
    int widest = 0;
    double widest_spread = 0;
    for (int axis = 0; axis < dims_; ++axis) {
      const float* x = along(axis);
      double sum = 0, squares = 0;
      for (const int row : rows) {
        low[axis] = std::min(low[axis], x[row]);
        high[axis] = std::max(high[axis], x[row]);
        const double offset = x[row] - x[rows[0]];
        sum += offset;
        squares += offset * offset;
      }
      const double spread = squares - sum * sum / static_cast<double>(rows.size());
      if (spread > widest_spread) std::tie(widest, widest_spread) = std::pair(axis, spread);
    }
    axes_.push_back(widest);
    cells_.push_back(static_cast<int>(lists_.size()) / std::min(kListedPoints, size_));
    if (rows.size() <= kCellPoints || depth == kDeepestCell || low[widest] == high[widest]) {
      const Rows list =
          kernels::nearest(along(0), dims_, size_, low.data(), high.data(), kListedPoints);
      lists_.insert(lists_.end(), list.begin(), list.end());
      cuts_.push_back(std::numeric_limits<float>::max());
      lefts_.push_back(node);
      return;
    }
    const auto position = [x = along(widest)](int row) { return x[row]; };
    std::ranges::sort(rows, {}, position);
    const auto middle = rows.begin() + std::ssize(rows) / 2;
    const auto [first, last] = std::ranges::equal_range(rows, position(*middle), {}, position);
    const bool after =
        first == rows.begin() || (last != rows.end() && last - middle < middle - first);
    const auto border = after ? last : first;
    // Off the midpoint, where round numbers would lie and another runtime's rounding decide.
    cuts_.push_back(std::lerp(position(border[-1]), position(border[0]), 0.4871F));
    lefts_.push_back(static_cast<int>(nodes_.size()));
    nodes_.emplace_back(Rows(rows.begin(), border), depth + 1);
    nodes_.emplace_back(Rows(border, rows.end()), depth + 1);
  }

  Tensor by_axis_;
  int size_, dims_;
  std::vector<std::pair<Rows, int>> nodes_;  ///< Points and depth.
  std::vector<int> axes_, lefts_, cells_, lists_;
  std::vector<float> cuts_;
};

State neighbours_state(ModulePtr coordinates, const Tensor& points, const Tensor& values,
                       double prior) {
  State state = CellTree(points).state();
  state.children = {std::move(coordinates)};
  state.buffers.insert({{"points", points},
                        {"values", values.to(at::kDouble).view({-1, 1})},
                        {"prior", at::full({1}, prior, at::kDouble)}});
  return state;
}

const bool kNeighboursRegistered = register_kind<Neighbours>("neighbours");

}  // namespace

Tensor closeness(const Tensor& squared_distance) {
  Tensor weight = ((squared_distance + 1e-4).sqrt() * -0.125 + 1).relu();
  for (int i = 0; i < 3; ++i) weight = weight * weight;
  return weight;
}

Tensor shrunk_mean(const Tensor& weights, const Tensor& values, const Tensor& prior) {
  return (weights * values).sum(1, true) / (weights.sum(1, true) + prior);
}

Neighbours::Neighbours(ModulePtr coordinates, const Tensor& points, const Tensor& values,
                       double prior)
    : Neighbours(neighbours_state(std::move(coordinates), points, values, prior)) {}

Neighbours::Neighbours(State state)
    : Module("neighbours", std::move(state)), depth_(whole_numbers(settings().at("depth"))) {
  TORCH_CHECK(members().size() == 1 && depth_ <= kDeepestCell,
              "Neighbours: expected coordinates, and a depth of at most ", kDeepestCell);
  const auto below = [&](const char* name, std::int64_t count, std::int64_t bound) {
    const Tensor& indices = tensor(name);
    return indices.numel() == count &&
           indices.ge(0).logical_and(indices.lt(bound)).all().item<bool>();
  };
  const Tensor &points = tensor("points"), &lists = tensor("lists");
  const std::int64_t nodes = tensor("cut").numel();
  TORCH_CHECK(nodes > 0 && points.dim() == 2 && tensor("values").numel() == points.size(0) &&
                  below("axis", nodes, points.size(1)) && below("left", nodes, nodes) &&
                  below("cell", nodes, lists.size(0)) &&
                  below("lists", lists.size(0) * lists.size(1), points.size(0)),
              "Neighbours: the tree points outside its arrays");
}

Tensor Neighbours::in_a_loop(const Tensor& positions) const {
  const auto *axes = tensor("axis").const_data_ptr<std::int64_t>(),
             *lefts = tensor("left").const_data_ptr<std::int64_t>();
  const auto* cells = tensor("cell").const_data_ptr<std::int64_t>();
  const auto* lists = tensor("lists").const_data_ptr<std::int32_t>();
  const float *cuts = tensor("cut").const_data_ptr<float>(),
              *points = tensor("points").const_data_ptr<float>();
  const double* values = tensor("values").const_data_ptr<double>();
  const double prior = tensor("prior").item<double>();
  const std::int64_t dims = tensor("points").size(1), listed = tensor("lists").size(1),
                     last = tensor("cut").numel() - 1;
  return map_cells<float, double>(positions, 1, [&](const float* position, std::int64_t) {
    std::int64_t node = 0;
    for (int level = 0; level < depth_; ++level) {
      node = std::min(last, lefts[node] + static_cast<int>(position[axes[node]] > cuts[node]));
    }
    double sum = 0, mass = prior;
    for (const std::int32_t point : std::span(lists + cells[node] * listed, listed)) {
      float squared = 0;
      for (std::int64_t j = 0; j < dims; ++j) {
        const float offset = points[point * dims + j] - position[j];
        squared += offset * offset;
      }
      if (squared >= 64) continue;
      float weight = 1 - std::sqrt(squared + 1e-4F) / 8;
      for (int i = 0; i < 3; ++i) weight *= weight;
      sum += weight * values[point];
      mass += weight;
    }
    return sum / mass;
  });
}

Neighbours::Nearby Neighbours::nearby(const Tensor& positions) const {
  Tensor node = at::zeros_like(positions.select(1, 0)).to(at::kLong);
  for (int level = 0; level < depth_; ++level) {
    const Tensor along = positions.gather(1, tensor("axis").index_select(0, node)).select(1, 0);
    const Tensor right = along.gt(tensor("cut").index_select(0, node)).to(at::kLong);
    node = tensor("left").index_select(0, node) + right;
  }
  const Tensor listed =
      tensor("lists").index_select(0, tensor("cell").index_select(0, node)).to(at::kLong);
  const Tensor offsets = at::embedding(tensor("points"), listed) - positions.unsqueeze(1);
  return {listed, closeness((offsets * offsets).sum(2))};
}

Tensor Neighbours::forward(const Tensor& x) {
  const Tensor positions = members()[0]->forward(x);
  if (may_loop<float>(positions, tensor("points").size(1))) return in_a_loop(positions);
  const auto [listed, weights] = nearby(positions);
  const Tensor values = at::embedding(tensor("values"), listed).select(2, 0);
  return shrunk_mean(weights.to(at::kDouble), values, tensor("prior"));
}

}  // namespace architope
