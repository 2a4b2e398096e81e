#include "nn/constructions.h"

#include "nn/tensors.h"
#include "support/support.h"

namespace architope::test {
namespace {

Tensor uniform64(at::IntArrayRef sizes, double bound, std::uint64_t seed) {
  return uniform(sizes, bound, seed).to(at::kDouble);
}

TEST(ThresholdNetwork, EqualsTheSumOfItsUnits) {
  for (const int units : {1, 2, 3, 31, 32, 33}) {
    const Tensor thresholds = std::get<0>(uniform64({units}, 1, units).sort());
    const Tensor weights = uniform64({units}, 1, 5);
    const Tensor x = at::cat({uniform64({200}, 1.2, 6), thresholds}).unsqueeze(1);
    const ModulePtr network =
        threshold_network(to_vector<double>(thresholds), to_vector<double>(weights.cumsum(0)));
    EXPECT_LT(gap(network->forward(x), (x.ge(thresholds) * weights).sum(1, true)), 1e-14) << units;
  }
}

/// Every weight of the two hidden layers, written out: 4 ReLUs for each trapezoid of each axis, and
/// one for each cell.
Dense written_out(const Grid& grid, double gamma, const Tensor& weights, double bias) {
  const std::int64_t n = std::ssize(grid.edges) - 1, dim = grid.dim, cells = weights.numel();
  const Tensor first = at::zeros({dim, 4 * n * dim}, at::kDouble), shifts = first[0].clone();
  const Tensor second = at::zeros({4 * n * dim, cells}, at::kDouble);
  for (std::int64_t axis = 0, stride = cells / n; axis < dim; ++axis, stride /= n) {
    for (int k = 0; k < n; ++k) {
      const double a = grid.edges[k], b = grid.edges[k + 1];
      const std::int64_t unit = 4 * (axis * n + k);
      first[axis].narrow(0, unit, 4).fill_(1 / gamma);
      shifts.narrow(0, unit, 4).copy_(to_tensor<double>({a - gamma, a, b - gamma, b}) / -gamma);
      for (int cell = 0; cell < cells; ++cell) {
        if (cell / stride % n != k) continue;
        second.select(1, cell).narrow(0, unit, 4).copy_(to_tensor<double>({1, -1, -1, 1}));
      }
    }
  }
  return {{first, shifts, second, at::full({cells}, 1 - dim, at::kDouble), weights.unsqueeze(1),
           to_tensor<double>({bias})},
          Activation::relu};
}

TEST(BoxNetwork, EqualsTheReluNetworkWrittenOut) {
  constexpr double kGamma = 0.0625;
  for (int dim = 1; dim <= 4; ++dim) {
    for (const auto& edges : {std::vector{-0.5, 0.5}, {-0.5, 0.0, 0.5, 1.0 + kGamma}}) {
      const Grid grid{edges, dim};
      const Tensor weights = uniform64({std::lround(std::pow(edges.size() - 1, dim))}, 1, dim);
      // Anywhere, off the grid too, and then where the ramps of several axes cross.
      const Tensor anywhere = uniform64({1500, dim}, 1.5, 1);
      const Tensor corners = (anywhere * 2).round() / 2 - uniform64({1500, dim}, kGamma, 2).abs();
      const Tensor x = at::cat({anywhere, corners});
      EXPECT_LT(gap(box_network(grid, kGamma, weights, 3)->forward(x),
                    written_out(grid, kGamma, weights, 3).forward(x)),
                1e-12)
          << dim;
    }
  }
}

TEST(GridPartition, CellsHoldTheirLowEdgesOnly) {
  const PartitionPtr grid = grid_partition({{0, 1, 2}, 2}, {"a", "b", "c", "d"}, {});
  const Tensor x = to_tensor<double>({0, 0, 0.99, 1, 1, 0.5, 1, 1.99, 2, 1, 1, -0.01, NAN, 1});
  EXPECT_EQ(to_vector<int>(grid->forward(x.view({-1, 2}))), std::vector({0, 1, 2, 3, -1, -1, -1}));
}

TEST(Constructions, MissingInputGivesNoValueForItsRowAlone) {
  const Tensor x = to_tensor<double>({NAN, 0.5}).unsqueeze(1);
  for (const ModulePtr& network :
       {threshold_network({0}, {2}), box_network({{0, 1}}, 0.1, to_tensor<double>({1}), 1)}) {
    EXPECT_THAT(to_vector<double>(network->forward(x)), testing::ElementsAre(testing::IsNan(), 2));
  }
}

}  // namespace
}  // namespace architope::test
