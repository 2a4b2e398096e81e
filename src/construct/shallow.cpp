#include <fmt/format.h>

#include "base/random.h"
#include "base/threads.h"
#include "construct/target.h"
#include "nn/constructions.h"
#include "nn/tensors.h"
#include "options/table.h"

namespace architope {
namespace {

/// Relative to each unit's norm. Smooth units are nearly dependent, and without it their weights
/// grow until rounding undoes the fit.
constexpr double kRidge = 1e-11;

/// The first `width` units of one endless list, so that a wider network holds every narrower one.
/// On [-1, 1]^dim, unit j turns at Halton's point j, and is about as steep as j points are dense.
ModulePtr hidden_units(const Target& target, int width, const std::string& activation) {
  const Tensor weights = at::empty({target.dim, width}, at::kDouble);
  const Tensor points = at::empty_like(weights);
  auto weight = weights.accessor<double, 2>(), point = points.accessor<double, 2>();
  Random random(0);
  for (int j = 0; j < width; ++j) {
    for (int axis = 0; axis < target.dim; ++axis) {
      weight[axis][j] = random.normal();
      point[axis][j] = 2 * halton(j, axis) - 1;
    }
    // Half face each way. The first turns at the low corner, and must face the cube.
    weight[0][j] = std::copysign(weight[0][j], j % 2 == 0 ? 1 : -1);
  }
  const Tensor steepness = at::arange(1, width + 1, at::kDouble).pow(1.0 / target.dim) / 2;
  weights.mul_(steepness / weights.square().sum(0).sqrt());
  // Moving an exponential only scales it, so these are moved to peak at 1.
  const Tensor biases = -(activation == "exp" ? weights.abs() : weights * points).sum(0);
  const double radius = (target.to - target.from) / 2;
  return fixed_layer(target.from + radius, radius, weights, biases, activation);
}

/// Crowded toward the faces, as Chebyshev's points are: there a least-squares fit strays most.
Tensor fitting_points(const Target& target, int count) {
  Tensor x = at::empty({count, target.dim}, at::kDouble);
  auto cells = x.accessor<double, 2>();
  for (int i = 0; i < count; ++i) {
    for (int axis = 0; axis < target.dim; ++axis) {
      cells[i][axis] = target.at((1 - std::cos(std::numbers::pi * halton(i, axis))) / 2);
    }
  }
  return x;
}

/// The triangle R of [1, units, y], with the ridge's rows below. Its leading blocks solve the least
/// squares of every narrower network too.
Tensor least_squares_triangle(const Tensor& units, const Tensor& y) {
  const Tensor system = at::cat({at::ones_like(y), units, y}, 1);
  const Tensor norms = system.square().sum(0).sqrt().clamp_min(1e-3);
  const Tensor ridge = at::diag(norms * kRidge).narrow(0, 0, system.size(1) - 1);
  return std::get<1>(at::linalg_qr(at::cat({system, ridge}), "r"));
}

ModulePtr output_layer(const Tensor& triangle, int width) {
  const Tensor rows = triangle.narrow(0, 0, width + 1);
  const Tensor solution =
      at::linalg_solve_triangular(rows.narrow(1, 0, width + 1), rows.narrow(1, -1, 1), true);
  return std::make_shared<Dense>(std::vector{solution.slice(0, 1).clone(), solution[0].clone()},
                                 Activation::relu);
}

}  // namespace

Construction construct_shallow(const Function& g, const ConstructOptions& options) {
  const Call call;
  const Target target(g, options);
  check_options(options);
  const Tensor x = fitting_points(target, std::max(2048, 8 * options.width));
  const Tensor triangle = least_squares_triangle(
      hidden_units(target, options.width, options.activation)->forward(x), target.values(x));

  const Tensor test = target.sample(1 << 14, 0.03), expected = target.values(test);
  Construction built;
  Json widths;
  while (built.units < options.width) {
    const int width = std::clamp<int>(2 * built.units, 1, options.width);
    built.units = width;
    built.model = constructed_model(target, chain({hidden_units(target, width, options.activation),
                                                   output_layer(triangle, width)}));
    built.error = (built.model.predict(test).values - expected).abs().max().item<double>();
    built.error_by_width[width] = built.error;
    widths.push_back({{"width", width}, {"error", built.error}});
  }
  write_record(
      built, options, {{"kind", "shallow"}, {"norm", "uniform"}, {"widths", widths}},
      {fmt::format("Hidden {} units on [{}, {}]^{}: {}.", options.activation, target.from,
                   target.to, target.dim, built.units),
       fmt::format("Uniform error: no bound is promised, and {:.4g} was measured.", built.error)});
  return built;
}

}  // namespace architope
