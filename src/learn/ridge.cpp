#include "learn/ridge.h"

#include "architope/nn.h"
#include "base/threads.h"
#include "learn/directions.h"
#include "nn/embedded.h"
#include "task/newton.h"

namespace architope {
namespace {

/// Rows as a matrix with a column of ones, the plain features, and a column for each table row.
struct Design {
  Design(const Tensor& x, const kernels::Embedding& embedding)
      : rows(x.size(0)), table_rows(embedding.rows()) {
    const std::int64_t plain = x.size(1) - embedding.columns();
    dense = at::cat({at::ones({rows, 1}, at::kDouble), x.slice(1, 0, plain).to(at::kDouble)}, 1);
    for (const auto& lookup : embedding.lookups) {
      labels.push_back(x.select(1, plain + lookup.column).to(at::kLong) + lookup.offset);
    }
  }
  [[nodiscard]] std::int64_t width() const { return dense.size(1); }

  [[nodiscard]] Tensor times(const Tensor& weights) const {
    Tensor sum = dense.mv(weights.slice(0, 0, width()));
    for (const Tensor& own : labels) sum += weights.slice(0, width()).index_select(0, own);
    return sum;
  }
  [[nodiscard]] Tensor by_label(const Tensor& values) const {
    Tensor sums = at::zeros({table_rows}, at::kDouble);
    for (const Tensor& own : labels) sums.index_add_(0, own, values);
    return sums;
  }
  [[nodiscard]] Tensor transposed_times(const Tensor& values) const {
    return at::cat({dense.t().mv(values), by_label(values)});
  }

  std::int64_t rows, table_rows;
  Tensor dense;
  std::vector<Tensor> labels;
};

using Product = std::function<Tensor(const Tensor&)>;

/// Solves `matrix` x = b, where `rough_inverse` is near the matrix's inverse.
Tensor conjugate_gradients(const Product& matrix, const Product& rough_inverse, Tensor b,
                           double tolerance) {
  Tensor x = at::zeros_like(b), direction = rough_inverse(b);
  double size = b.dot(direction).item<double>();
  const double enough = size * tolerance * tolerance;
  for (int i = 0; i < 60 && size > enough; ++i) {
    check_cancelled();
    const Tensor image = matrix(direction);
    const double step = size / direction.dot(image).item<double>();
    x.add_(direction, step);
    b = b.sub(image, step);
    const Tensor steepest = rough_inverse(b);
    const double before = std::exchange(size, b.dot(steepest).item<double>());
    direction = steepest.add(direction, size / before);
  }
  return x;
}

/// `weights` is [outputs, the design's columns].
ModulePtr linear_module(const Features& features, const Tensor& weights, std::int64_t dense) {
  const Tensor own = weights.t().to(at::kFloat);
  const Tensor add_up = at::eye(own.size(1), at::kFloat).repeat({features.embedding.columns(), 1});
  const auto layer =
      std::make_shared<Dense>(std::vector{at::cat({add_up, own.slice(0, 1, dense)}),
                                          own[0].clone(at::MemoryFormat::Contiguous)},
                              Activation::relu);
  return chain({features.module,
                with_embedding(features.embedding, layer, own.slice(0, dense).contiguous())});
}

}  // namespace

ModulePtr fit_ridge(const Lesson& lesson, Recipe recipe, const TargetScale& scale, double penalty,
                    int steps) {
  constexpr std::size_t kMostCells = 10'000'000;
  const Dataset& data = lesson.data;
  const Task& task = *scale.loss;
  recipe.columns = lesson.candidate.columns;
  recipe.embedding = scale.width;
  recipe.label_gain = 1;
  recipe.grid = recipe.date_grid = 0;
  const Features features = fit_features(recipe, data, lesson.rows, lesson.seed);
  const std::int64_t inputs = forward_rows(*features.module, data.x, Rows{0}).size(1);
  const Rows rows =
      sample_rows(lesson.rows, std::max<std::size_t>(20'000, kMostCells / inputs), lesson.seed);
  const Design design(forward_rows(*features.module, data.x, rows), features.embedding);
  const std::int64_t dense = design.width();
  const Tensor gram = gram_of(design.dense), y = scale.scaled(data, rows);
  const auto targets = to_vector<float>(y), row_weights = weights_at(data, rows);

  const Tensor weights = at::zeros({scale.width, dense + design.table_rows}, at::kDouble);
  const Tensor scores = at::zeros({design.rows, scale.width}, at::kDouble);
  Tensor slopes, curvatures;
  const auto bend = [&] {
    Parabolas parabolas;
    for (int k = 0; k < scale.width; ++k) scores.select(1, k).copy_(design.times(weights[k]));
    fit_parabolas(task, to_vector<float>(scores), targets, scale.targets, row_weights, parabolas);
    slopes = to_tensor(parabolas.slopes).to(at::kDouble).view_as(scores);
    curvatures = to_tensor(parabolas.curvatures).to(at::kDouble).view_as(scores);
  };
  bend();
  // A weight that takes the wrong sign is held at 0 from then on.
  const Tensor directions = at::zeros({weights.size(1)}, at::kDouble),
               held = directions.to(at::kBool);
  directions.slice(0, 1, dense)
      .copy_(to_tensor(feature_directions(*features.module, data)).slice(0, 0, dense - 1));
  const auto keep_directions = [&] {
    const Tensor wrong = (weights * directions).lt(0);
    if (!wrong.any().item<bool>()) return;
    held.logical_or_(wrong.any(0));
    weights.masked_fill_(held, 0);
    bend();
  };
  double first_noise = 0;
  for (int step = 0; step < steps; ++step) {
    const double noise = slopes.square().mean().item<double>();
    if (step == 0) first_noise = std::max(noise, 1e-300);
    const Tensor ridge =
        at::full({weights.size(1)},
                 penalty * std::min(1.0, noise / first_noise) + 1e-10 * design.rows, at::kDouble);
    ridge[0] = 0;
    ridge.masked_fill_(held, 1e6 * static_cast<double>(design.rows));
    const Tensor factor =
        std::get<0>(at::linalg_cholesky_ex(gram + at::diag(ridge.slice(0, 0, dense))));
    const auto gradient = [&](int k) {
      return design.transposed_times(slopes.select(1, k)) + ridge * weights[k];
    };
    for (int k = 0; k < scale.width; ++k) {
      const Tensor curvature = curvatures.select(1, k),
                   diagonal = design.by_label(curvature) + ridge.slice(0, dense);
      const Product matrix = [&](const Tensor& v) {
        return design.transposed_times(design.times(v) * curvature) + ridge * v;
      };
      const Product rough_inverse = [&](const Tensor& v) {
        const Tensor half =
            at::linalg_solve_triangular(factor, v.slice(0, 0, dense).unsqueeze(1), false);
        return at::cat({at::linalg_solve_triangular(factor.t(), half, true).squeeze(1),
                        v.slice(0, dense) / diagonal});
      };
      const Tensor before = gradient(k),
                   move = conjugate_gradients(matrix, rough_inverse, before, 0.03);
      weights[k] -= move;
      bend();
      // A loss with a corner is no parabola, so a move may go far past the lowest point.
      const auto overshot = [&] { return (gradient(k) + before / 2).dot(move).item<double>() < 0; };
      for (int share = 2; share <= 64 && overshot(); share *= 2) {
        weights[k] += move / share;
        bend();
      }
    }
    keep_directions();
  }
  return linear_module(features, weights, dense);
}

}  // namespace architope
