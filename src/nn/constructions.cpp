#include "nn/constructions.h"

#include "nn/dense.h"
#include "nn/tensors.h"

namespace architope {
namespace {

/// The entries of `table` [n, 1] at `index`, in the shape of `index`.
Tensor entries_at(const Tensor& table, const Tensor& index) {
  return at::embedding(table, index).flatten(1);
}

/// The index of the last of `sorted` [n, 1] at or below each value; 0 if there is none. This
/// bisection takes the same steps for every row, so that it can be traced.
Tensor last_reached(const Tensor& sorted, std::int64_t count, const Tensor& values) {
  Tensor index = at::zeros_like(values).to(at::kLong);
  for (; count > 1; count -= count / 2) {
    const std::int64_t half = count / 2;
    index = index + values.ge(entries_at(sorted, index + half)).to(at::kLong) * half;
  }
  return index;
}

/// `y`, with NaN in the rows where `x` has one.
Tensor unless_missing(const Tensor& x, const Tensor& y) { return y + (x * 0.0).sum(1, true); }

std::int64_t rows_of_table(const Tensor& table) {
  TORCH_CHECK(table.defined() && table.dim() == 2 && table.size(0) > 0 && table.size(1) == 1,
              "construction: expected a table of shape [n, 1]");
  return table.size(0);
}

struct Thresholds : Module {
  explicit Thresholds(State state) : Module("thresholds", std::move(state)) {}
  Tensor forward(const Tensor& x) override {
    const Tensor& thresholds = tensor("thresholds");
    const Tensor level = entries_at(tensor("levels"), last_reached(thresholds, units, x));
    return unless_missing(x, at::where(x.ge(thresholds.select(0, 0)), level, at::zeros_like(x)));
  }
  std::int64_t units = rows_of_table(tensor("thresholds"));
};

// On each axis only the two trapezoids that meet at the nearest edge are above 0, and they add up
// to 1. A unit that takes the lower one on two axes is therefore off, which leaves dim + 1 units:
// that of all the higher trapezoids, and its neighbour along each axis.
struct BoxNetwork : Module {
  explicit BoxNetwork(State state) : Module("box_network", std::move(state)) {}

  Tensor forward(const Tensor& x) override {
    const Tensor v = at::where(x.isnan(), at::zeros_like(x), x);
    const Tensor edge = ((v - origin) / side + 0.5).clamp(0, cells).to(at::kLong);
    // The trapezoid that rises at this edge, less 1/2.
    const Tensor ramp = ((v - entries_at(tensor("edges"), edge)) / gamma + 0.5).clamp(-0.5, 0.5);
    const Tensor past = ramp.ge(0).to(at::kLong), lower = ramp.abs().neg() + 0.5;
    const Tensor own = offsets(edge - 1 + past), home = own.sum(1, true);
    const Tensor units = at::cat({home, home - own + offsets(edge - past)}, 1);  // [rows, dim + 1]
    const Tensor lost = lower.sum(1, true);
    const Tensor active = at::cat({lost.neg() + 1, lower * 2 - lost}, 1).relu();
    const Tensor exists = units.ge(0).to(at::kLong);
    const Tensor terms = entries_at(tensor("weights"), units * exists) * exists * active;
    return unless_missing(x, terms.sum(1, true) + bias);
  }

  /// Each axis's share of a unit's index; so negative for a cell off the grid that the sum is too.
  [[nodiscard]] Tensor offsets(const Tensor& cell) const {
    const Tensor off_grid = cell.lt(0).to(at::kLong) + cell.ge(cells).to(at::kLong);
    return cell * tensor("strides") - off_grid * (2 * boxes);
  }

  std::int64_t cells = rows_of_table(tensor("edges")) - 1, boxes = rows_of_table(tensor("weights"));
  double origin = settings().at("origin"), side = settings().at("side");
  double gamma = settings().at("gamma"), bias = settings().at("bias");
};

struct GridPartition : Partition {
  explicit GridPartition(State state) : Partition("grid", std::move(state)) {}
  Tensor forward(const Tensor& x) override {
    const Tensor& edges = tensor("edges");
    const Tensor inside = x.ge(edges.select(0, 0)).logical_and(x.lt(edges.select(0, cells)));
    const Tensor part = (last_reached(edges, cells, x) * tensor("strides")).sum(1);
    return (part + 1) * inside.to(at::kLong).sum(1).eq(dim).to(at::kLong) - 1;
  }
  std::int64_t cells = rows_of_table(tensor("edges")) - 1, dim = tensor("strides").numel();
};

struct FixedLayer : Module {
  explicit FixedLayer(State state) : Module("fixed_layer", std::move(state)) {
    if (settings().at("activation") != "square") {
      activation = parse_activation(settings().at("activation"));
    }
  }
  Tensor forward(const Tensor& x) override {
    // Folding the centre into the biases would lose the digits of a cube that is far from 0.
    const Tensor h = at::addmm(tensor("biases"), (x - centre) / radius, tensor("weights"));
    // onnxruntime fuses x sigmoid(x) into an operation that it lacks in float64.
    if (activation == Activation::silu) return h / (h.neg().exp() + 1);
    return activation ? activate(*activation, h) : h * h;
  }
  double centre = settings().at("centre"), radius = settings().at("radius");
  std::optional<Activation> activation;
};

const bool kConstructionsRegistered =
    register_kind<Thresholds>("thresholds") && register_kind<BoxNetwork>("box_network") &&
    register_kind<GridPartition>("grid") && register_kind<FixedLayer>("fixed_layer");

std::map<std::string, Tensor> grid_buffers(const Grid& grid) {
  std::vector<std::int64_t> strides(grid.dim, 1);
  for (int i = grid.dim - 1; i > 0; --i) strides[i - 1] = strides[i] * (std::ssize(grid.edges) - 1);
  return {{"edges", to_tensor(grid.edges).unsqueeze(1)}, {"strides", to_tensor(strides)}};
}

}  // namespace

ModulePtr threshold_network(const std::vector<double>& thresholds,
                            const std::vector<double>& levels) {
  return std::make_shared<Thresholds>(
      State{.buffers = {{"thresholds", to_tensor(thresholds).unsqueeze(1)},
                        {"levels", to_tensor(levels).unsqueeze(1)}}});
}

ModulePtr box_network(const Grid& grid, double gamma, const Tensor& weights, double bias) {
  const double origin = grid.edges.front();
  const double side = (grid.edges.back() - origin) / static_cast<double>(grid.edges.size() - 1);
  State state{{{"origin", origin}, {"side", side}, {"gamma", gamma}, {"bias", bias}},
              {},
              grid_buffers(grid)};
  state.buffers["weights"] = weights.reshape({-1, 1});
  return std::make_shared<BoxNetwork>(std::move(state));
}

PartitionPtr grid_partition(const Grid& grid, const std::vector<std::string>& names,
                            const std::vector<std::string>& rules) {
  return std::make_shared<GridPartition>(
      State{{{"names", names}, {"rules", rules}, {"columns", all_rows(grid.dim)}},
            {},
            grid_buffers(grid)});
}

ModulePtr fixed_layer(double centre, double radius, const Tensor& weights, const Tensor& biases,
                      const std::string& activation) {
  return std::make_shared<FixedLayer>(
      State{{{"centre", centre}, {"radius", radius}, {"activation", activation}},
            {},
            {{"weights", weights}, {"biases", biases}}});
}

}  // namespace architope
