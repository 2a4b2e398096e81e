#include "discover/margin.h"

#include "architope/nn.h"
#include "base/random.h"
#include "base/threads.h"

namespace architope {
namespace {

constexpr int kPenalties = 8, kStepsAPenalty = 14;
/// Rows that miss the margin by much more than this weigh little: their side is likely wrong.
constexpr double kFarMiss = 2;
/// Rows further than this outside the margin sit out until the penalty next changes.
constexpr double kResting = 6;

/// A model on some rows.
struct Pass {
  /// `x` ends in a column of ones.
  Pass(const MarginModel& model, const Tensor& x, const Stakes& stakes)
      : basis(at::cat({x, x.mm(model.hidden).tanh_()}, 1)) {
    const Tensor scores = basis.mm(model.output);
    misses = scores - scores.gather(1, stakes.side.unsqueeze(1)) + 1;
    const double *miss = misses.const_data_ptr<double>(),
                 *cost = stakes.costs.const_data_ptr<double>();
    for (int i = 0, cells = static_cast<int>(misses.numel()); i < cells; ++i) {
      if (!(miss[i] > 0 && cost[i] > 0)) continue;
      const double squared = miss[i] * miss[i] / (kFarMiss * kFarMiss);
      loss += cost[i] * kFarMiss * kFarMiss * std::log1p(squared);
      short_cells.push_back(i);
      roots.push_back(std::sqrt(cost[i] / (1 + squared)));
    }
  }

  Tensor basis;                  ///< [rows, features + 1 + units]
  Tensor misses;                 ///< [rows, sides]: 1, less the lead of a row's own side.
  std::vector<int> short_cells;  ///< Those of `misses` that count.
  std::vector<double> roots;     ///< Of their weights in a step.
  double loss = 0;
};

Tensor flat(const MarginModel& model) {
  return at::cat({model.hidden.flatten(), model.output.flatten()});
}

MarginModel shaped(const Tensor& weights, const MarginModel& like) {
  const std::int64_t first = like.hidden.numel();
  return {weights.slice(0, 0, first).view(like.hidden.sizes()),
          weights.slice(0, first).view(like.output.sizes())};
}

/// The weighted Jacobian of the misses that count, with the misses as one more column.
Tensor linearised(const MarginModel& model, const Pass& pass, const Stakes& stakes) {
  const std::int64_t inputs = model.hidden.size(0), units = model.hidden.size(1),
                     sides = model.output.size(1), width = inputs * units + model.output.numel();
  Tensor jacobian = at::zeros({std::ssize(pass.short_cells), width + 1}, at::kDouble);
  const double* output = model.output.const_data_ptr<double>();
  double* out = jacobian.data_ptr<double>();
  std::vector<double> by_unit(units);
  for (std::size_t i = 0; i < pass.roots.size(); ++i, out += width + 1) {
    const std::int64_t row = pass.short_cells[i] / sides, rival = pass.short_cells[i] % sides,
                       own = stakes.side.const_data_ptr<std::int64_t>()[row];
    const double root = pass.roots[i],
                 *basis = pass.basis.const_data_ptr<double>() + row * (inputs + units);
    for (std::int64_t u = 0, b = inputs; u < units; ++u, ++b)
      by_unit[u] =
          root * (1 - basis[b] * basis[b]) * (output[b * sides + rival] - output[b * sides + own]);
    for (std::int64_t j = 0; j < inputs; ++j) {
      for (std::int64_t u = 0; u < units; ++u) out[j * units + u] = basis[j] * by_unit[u];
    }
    for (std::int64_t b = 0; b < inputs + units; ++b) {
      out[inputs * units + b * sides + rival] = root * basis[b];
      out[inputs * units + b * sides + own] = -root * basis[b];
    }
    out[width] = root * pass.misses.const_data_ptr<double>()[pass.short_cells[i]];
  }
  return jacobian;
}

MarginModel descend(MarginModel model, const Tensor& x, const Stakes& stakes, double penalty) {
  Pass pass(model, x, stakes);
  double damping = penalty;
  for (int step = 0; step < kStepsAPenalty; ++step) {
    check_cancelled();
    const Tensor weights = flat(model), products = gram_of(linearised(model, pass, stakes));
    const Tensor gradient = products[-1].slice(0, 0, -1) + penalty * weights;
    const double before = pass.loss + penalty * weights.dot(weights).item<double>();
    double after = INFINITY;
    for (int tries = 0; tries < 12 && !(after < before); ++tries) {
      const Tensor moved = weights - solve_with_ridge(products.slice(0, 0, -1).slice(1, 0, -1),
                                                      penalty + damping, gradient);
      Pass next(shaped(moved, model), x, stakes);
      after = next.loss + penalty * moved.dot(moved).item<double>();
      damping *= after < before ? 0.25 : 6;
      if (!(after < before)) continue;
      model = shaped(moved, model);
      pass = std::move(next);
    }
    if (!(after < 0.998 * before)) break;
  }
  return model;
}

}  // namespace

ModulePtr MarginModel::module() const {
  const std::int64_t features = hidden.size(0) - 1;
  const auto own = [](const Tensor& values) { return values.to(at::kFloat).contiguous(); };
  ModulePtr straight = std::make_shared<Dense>(
      std::vector{own(output.slice(0, 0, features)), own(output[features])}, Activation::tanh);
  if (hidden.size(1) == 0) return straight;
  const ModulePtr bent = std::make_shared<Dense>(
      std::vector{own(hidden.slice(0, 0, -1)), own(hidden[-1]), own(output.slice(0, features + 1)),
                  own(at::zeros_like(output[0]))},
      Activation::tanh);
  return blend({straight, bent}, {{1, 1}});
}

MarginModel widest_margin(const Tensor& features, const Stakes& stakes, int units,
                          std::uint64_t seed) {
  const Tensor x = at::constant_pad_nd(features.to(at::kDouble), {0, 1}, 1);
  const std::int64_t inputs = x.size(1), sides = stakes.costs.size(1);
  MarginModel model{uniform({inputs, units}, 1.5 / std::sqrt(inputs), seed).to(at::kDouble),
                    uniform({inputs + units, sides}, 0.3, derive_seed(seed, 0)).to(at::kDouble)};
  double penalty = 0.3, loss = INFINITY;
  Rows working = all_rows(x.size(0));
  for (int stage = 0; stage < kPenalties; ++stage, penalty /= 8) {
    const MarginModel next = descend(model, take_rows(x, working), stakes.at(working), penalty);
    const Pass pass(next, x, stakes);
    // A lower penalty that hardly helps would only bend the border around stray rows.
    if (!(pass.loss < 0.9 * std::exchange(loss, pass.loss)) && stage > 2) break;
    model = next;
    const Tensor near = (pass.misses.gt(-kResting) * stakes.costs).sum(1).gt(0);
    // One row in eight stays in any case, so that the border cannot wander off to far rows.
    near.slice(0, stage % 8, {}, 8).fill_(true);
    working = to_vector<int>(near.nonzero());
  }
  return model;
}

}  // namespace architope
