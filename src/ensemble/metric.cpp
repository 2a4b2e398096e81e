#include "ensemble/metric.h"

#include "base/random.h"
#include "kernels/nearest.h"
#include "nn/neighbours.h"

namespace architope {
namespace {

constexpr int kQueries = 1024, kHeard = 32, kStepsARound = 16, kBatches = 4;

/// Some queries with their nearest points under the present scales.
struct Neighbourhoods {
  Tensor gaps;                ///< [queries, heard, axes], squared and unscaled.
  Tensor allowed, residuals;  ///< [queries, heard]
  Tensor wanted;              ///< [queries, 1]
};

Neighbourhoods neighbourhoods(const MetricProblem& problem, const Tensor& scales, int round) {
  Rows queries = sample_rows(problem.queries, kQueries, derive_seed(problem.seed, round));
  Random(round).shuffle(queries);
  const Tensor scaled = (problem.points * scales).contiguous(), by_axis = scaled.t().contiguous();
  Rows found;
  for (const int query : queries) {
    const float* at = scaled.data_ptr<float>() + query * scaled.size(1);
    const Rows near =
        kernels::nearest(by_axis.data_ptr<float>(), scaled.size(1), scaled.size(0), at, at, kHeard);
    found.insert(found.end(), near.begin(), near.end());
  }
  const auto n = std::ssize(queries);
  const auto own = [&](const Tensor& values) { return take_rows(values, queries).unsqueeze(1); };
  return {(take_rows(problem.points, found).view({n, kHeard, -1}) - own(problem.points)).square(),
          take_rows(problem.keys, found).view({n, -1}).ne(own(problem.keys)).to(at::kFloat),
          take_rows(problem.residuals, found).view({n, -1}), own(problem.wanted)};
}

}  // namespace

Tensor softened(const Tensor& residuals, const Tensor& clip) {
  return residuals * ((residuals / clip).square() + 1).rsqrt();
}

Metric learn_metric(const MetricProblem& problem, const Tensor& start) {
  const std::int64_t axes = start.size(0);
  Neighbourhoods near = neighbourhoods(problem, start, 0);
  // At first, the eighth neighbour of a typical point has a tenth of the weight of its twin.
  const Tensor reach = near.gaps.select(1, 8).mv(start.square()).sqrt().median().clamp_min(0.02);
  // The logarithms of the scales, the prior, the clip and the gain.
  const Tensor logs = at::cat({start * 2 / reach, to_tensor<float>({0.5, 4, 0.7})}).log();
  const Tensor first = at::zeros_like(logs), second = at::zeros_like(logs);
  const int steps = problem.rounds * kStepsARound;
  for (int step = 0; step < steps; ++step) {
    if (step > 0 && step % kStepsARound == 0) {
      near = neighbourhoods(problem, logs.slice(0, 0, axes).exp(), step);
    }
    const at::AutoGradMode gradients(true);
    const auto batch = [&](const Tensor& all) {
      return all.tensor_split(kBatches)[step % kBatches];
    };
    const Tensor leaf = logs.detach().requires_grad_(), values = leaf.exp();
    const Tensor weights =
        closeness(batch(near.gaps).matmul(values.slice(0, 0, axes).square())) * batch(near.allowed);
    const Tensor heard = softened(batch(near.residuals), values[axes + 1]);
    const Tensor error =
        shrunk_mean(weights, heard, values[axes]) * values[axes + 2] - batch(near.wanted);
    (problem.squared ? error.square() : error.abs()).mean().backward();
    const Tensor gradient = leaf.grad().nan_to_num(0, 0, 0);
    first.lerp_(gradient, 0.2);
    second.lerp_(gradient.square(), 0.05);
    const double rate = 0.25 * std::sqrt(1 - std::pow(0.95, step + 1)) * (1 - 1.0 * step / steps);
    logs.addcdiv_(first, second.sqrt() + 1e-8, -rate).clamp_(-9, 12);
  }
  const Tensor values = logs.exp();
  return {values.slice(0, 0, axes), values[axes].item<double>(), values[axes + 1].item<double>()};
}

}  // namespace architope
