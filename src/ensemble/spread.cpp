#include "ensemble/spread.h"

#include "ensemble/portfolio.h"
#include "features/transforms.h"

namespace architope {

Spread fit_spread(const Tensor& misses, const Validation& validation,
                  std::span<const std::uint64_t> keys) {
  const Dataset& data = validation.data();
  const Rows held = validation.held();
  // On a law with no noise, the folds' networks can be more exact than their blend is.
  const Tensor y = take_rows(data.y, held);
  const Tensor errors = misses.maximum(1e-4 * tamed(y).std(0, false));
  const Tensor usual = errors.mean(0).clamp_min(1e-150);
  Spread flat{constant(to_vector<double>(usual)), errors / usual};
  if (held.size() < 400) return flat;

  // A table of the held-out rows alone, whose targets are their errors.
  const Dataset sizes{data.inputs, take_rows(data.x, held), errors};
  std::vector<std::uint64_t> own_keys;
  own_keys.reserve(held.size());
  for (const int row : held) own_keys.push_back(keys[row]);
  const Rows rows = all_rows(sizes.rows());
  const Objective objective(make_task("mae"), sizes, rows);
  const Validation halves{validation.runner,
                          &objective,
                          grouped_folds(rows, own_keys, 2, validation.seed),
                          validation.seed,
                          validation.columns,
                          nullptr,
                          std::make_shared<Fold>(Fold{rows})};
  if (halves.folds.size() < 2) return flat;
  Candidate candidate = smooth_candidate(make_task("mse"), held.size() / 2);
  candidate = read_candidate({{"activation", "relu"},
                              {"power", 0.5},
                              {"weight-decay", 1},
                              {"batch", 2 * candidate.settings["batch"].get<int>()},
                              {"epochs", std::min(12, candidate.epochs / 6 + 1)}},
                             "", candidate);
  Trial trial{candidate, halves, "spread"};
  train_trials("Calibrating intervals", {&trial});
  trial.copies = 1;
  finish_trials("Calibrating intervals", {&trial});
  const auto validated = trial.validated();
  if (!validated) return flat;

  // A share of the usual error keeps the spread from 0, where one miss would be a huge score.
  constexpr double kLeast = 0.1;
  const Tensor order = to_indices(halves.held());
  const Tensor spread = at::empty_like(errors).index_copy_(0, order, validated->all_held());
  const ModulePtr learned =
      chain({validated->model, floor_at_zero(std::vector(usual.size(0), true))});
  return {blend({learned, flat.model}, {{1, kLeast}}), errors / (spread.relu() + usual * kLeast)};
}

}  // namespace architope
