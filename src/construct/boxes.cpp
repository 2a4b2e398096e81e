#include <fmt/ranges.h>

#include "base/message.h"
#include "base/threads.h"
#include "construct/target.h"
#include "nn/constructions.h"
#include "nn/tensors.h"
#include "options/table.h"
#include "partition/boxes.h"

namespace architope {
namespace {

constexpr int kMaxCells = 4'000'000;

// Shares of epsilon. The rest is for rounding, which counts less than five times over: in the
// function, in the cells' edges and in their centres.
constexpr double kCellShare = 0.9, kRampShare = 0.05, kRoundingShare = 0.01;

/// A point is on average at most side sqrt(dim / 12) from its cell's centre.
int cells_per_axis(const Target& target, const Promise& promise, bool constants) {
  const int dim = target.dim, limit = constants ? kMaxParts : kMaxCells;
  const double epsilon_of_one_cell =
      promise.rho * (target.to - target.from) * std::sqrt(dim / 12.0) / kCellShare;
  const double count = std::max(1.0, std::ceil(epsilon_of_one_cell / promise.epsilon));
  if (std::pow(count, dim) <= limit) return static_cast<int>(count);
  const double most = std::floor(std::pow(limit + 0.5, 1.0 / dim));
  throw UsageError(
      message("That takes {:.15g} cells ({:.15g} on each axis), and the limit{} is {}. Pass "
              "--epsilon {:.3g} or more.",
              std::pow(count, dim), count, constants ? message(" with --constants") : "", limit,
              rounded_up(epsilon_of_one_cell / most)));
}

/// Moves to the next cell in the order of `Grid`; false after the last.
bool next_cell(std::vector<int>& cell, int count) {
  for (auto axis = std::ssize(cell) - 1; axis >= 0; --axis) {
    if (++cell[axis] < count) return true;
    cell[axis] = 0;
  }
  return false;
}

/// The function at each cell's centre, held against the cell before it on each axis.
std::vector<double> centre_values(const Target& target, Promise& promise, int count) {
  std::vector<double> values, x(target.dim), before;
  std::vector<int> cell(target.dim);
  const auto centre = [&](int index) { return target.at((index + 0.5) / count); };
  do {
    std::ranges::transform(cell, x.begin(), centre);
    const double value = target(x);
    for (int axis = target.dim - 1, stride = 1; axis >= 0; --axis, stride *= count) {
      if (cell[axis] == 0) continue;
      before = x;
      before[axis] = centre(cell[axis] - 1);
      promise.see(before, values[values.size() - stride], x, value);
    }
    values.push_back(value);
  } while (next_cell(cell, count));
  promise.check_slopes();
  return values;
}

ModulePtr architope_of_constants(const Target& target, const Grid& grid,
                                 const std::vector<double>& values, double outside) {
  const Schema schema = target.schema();
  const int count = static_cast<int>(grid.edges.size()) - 1;
  std::vector<std::string> names, rules;
  std::vector<ModulePtr> parts;
  std::vector<int> cell(grid.dim);
  do {
    Box box;
    for (int axis = 0; axis < grid.dim; ++axis) {
      box.ranges.push_back({axis, grid.edges[cell[axis]], grid.edges[cell[axis] + 1]});
    }
    rules.push_back(describe(box, schema.inputs));
    names.push_back(fmt::format("cell {}", fmt::join(cell, "-")));
    parts.push_back(constant({values[parts.size()]}));
  } while (next_cell(cell, count));
  return std::make_shared<ArchitopeModule>(grid_partition(grid, names, rules), constant({outside}),
                                           parts);
}

}  // namespace

Construction construct_boxes(const Function& g, const ConstructOptions& options) {
  const Call call;
  const Target target(g, options);
  check_options(options);
  Promise promise(target, options);
  const int dim = target.dim, count = cells_per_axis(target, promise, options.constants);
  promise.probe();
  const std::vector<double> values = centre_values(target, promise, count);
  static_cast<void>(promise.rounding(kRoundingShare));

  const auto [low, high] = std::ranges::minmax(values);
  const double side = (target.to - target.from) / count, middle = (low + high) / 2;
  // Ramps fill at most dim gamma / side of the cube, and there the error grows by high - low.
  const double gamma = side * std::min(0.125, kRampShare * promise.epsilon / (dim * (high - low)));
  Grid grid{.dim = dim};
  for (int k = 0; k < count; ++k) grid.edges.push_back(target.at(1.0 * k / count));
  // The last cell holds `to` itself, and its ramp lies outside the cube.
  grid.edges.push_back(std::nextafter(target.to + (options.constants ? 0 : gamma), INFINITY));

  const std::int64_t cells = std::ssize(values), first_layer = 4 * count * dim;
  const ModulePtr network = options.constants
                                ? architope_of_constants(target, grid, values, middle)
                                : box_network(grid, gamma, to_tensor(values) - middle, middle);
  Construction built{constructed_model(target, network),
                     options.constants ? cells : first_layer + cells, promise.epsilon};
  const Tensor x = target.sample(1 << 17);
  built.error = (built.model.predict(x).values - target.values(x)).abs().mean().item<double>();
  promise.check_error(built.error);

  Json figures = {{"kind", "boxes"}, {"norm", "L1"}, {"cells", cells}, {"side", side}};
  if (!options.constants) figures["gamma"] = gamma;
  write_record(
      built, options, figures,
      {fmt::format("Cells on [{}, {}]^{}: {}, of side {:.4g}.", target.from, target.to, dim, cells,
                   side),
       options.constants
           ? fmt::format("Units: {}, the parts of an architope of constants.", cells)
           : fmt::format("ReLU units: {}, in hidden layers of {} and {}, with gamma {:.4g}.",
                         built.units, first_layer, cells, gamma),
       fmt::format("Mean absolute (L1) error: at most {} is promised, and {:.4g} was measured.",
                   promise.epsilon, built.error)});
  return built;
}

}  // namespace architope
