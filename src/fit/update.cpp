#include "base/message.h"
#include "fit/calibration.h"
#include "fit/fit.h"
#include "learn/targets.h"
#include "model/parts.h"

namespace architope {
namespace {

/// With fewer rows, only the old model's level and scale are tried.
constexpr std::size_t kFewestRowsToLearn = 100;

/// From a model's scores on some rows, a correction of it.
using Adjustment = std::function<ModulePtr(const Scored&)>;

Validated adjusted(const Adjustment& adjust, const Tensor& scores, const Validation& validation) {
  const Dataset& data = validation.data();
  const auto fitted_on = [&](const Rows& rows) {
    return adjust({take_rows(scores, rows), take_rows(data.y, rows), weights_at(data, rows)});
  };
  Validated result{fitted_on(validation.whole->train)};
  for (const FoldPtr& fold : validation.folds) {
    result.by_fold.push_back(fitted_on(fold->train));
    result.held.push_back(forward_rows(*result.by_fold.back(), data.x, fold->held));
  }
  return result;
}

/// Losses are convex in the factor, so thirds of its logarithm narrow it down.
double best_factor(const Task& task, const Scored& rows) {
  const auto loss = [&](double log_factor) {
    const Tensor each = task.losses(rows.scores * std::exp(log_factor), rows.y);
    return weighted_means(each.unsqueeze(1), rows.weights).item<double>();
  };
  double low = -14, high = 14;
  while (high - low > 1e-5) {
    const double third = (high - low) / 3;
    loss(high - third) < loss(low + third) ? low += third : high -= third;
  }
  return std::exp(low);
}

PartFit plan_update(const Model& model, const Validation& validation) {
  const ModulePtr old = model.network;
  const Task& task = *model.task;
  PartFit update{"all", validation, as_it_is(old, validation)};
  const Tensor scores = forward_rows(*old, validation.data().x, validation.runner->threads());
  const Adjustment shift = [&](const Scored& rows) {
    const Tensor amount = task.best_shift(rows);
    return amount.defined() ? blend({old, constant(to_vector<double>(amount))}, {{1, 1}}) : old;
  };
  const Adjustment scale = [&](const Scored& rows) {
    return blend({old}, {{best_factor(task, rows)}});
  };
  update.ready = {{"the old model, shifted", adjusted(shift, scores, validation)},
                  {"the old model, scaled", adjusted(scale, scores, validation)}};
  if (validation.whole->train.size() >= kFewestRowsToLearn) add_renewals(model, update);
  return update;
}

/// `updated` is a blend in which the old network may be a term. Each part takes that term's place.
void update_parts(Model& model, const ModulePtr& updated) {
  const auto [added, kept] = split_blend(updated, model.network);
  const double factor = !kept                   ? 0
                        : kept == model.network ? 1
                                                : kept->settings()["weights"][0].get<double>();
  const auto renewed = [&](const ModulePtr& own, const ModulePtr& more) -> ModulePtr {
    if (!own || factor == 0) return own ? more : nullptr;
    return more ? flat_blend({own, more}, {{factor, 1}}) : flat_blend({own}, {{factor}});
  };
  for (PartModel& part : model.parts) {
    // Where nothing was sold, a rise in prices still gives nothing.
    if (part.base && part.base->kind() == "constant" && !part.base->buffers()[0].any().item<bool>())
      continue;
    part.base = renewed(part.base, added);
    part.correction = renewed(part.correction, nullptr);
    part.beyond = renewed(part.beyond, added);
  }
  compose_parts(model, PartitionPtr(model.network->partition()));
  model.link = model.task->link();
}

}  // namespace

Refit update_whole(const Model& model, const Problem& problem, Runner& runner, int seed) {
  Rows rows = problem.train;
  std::ranges::sort(rows);
  if (rows.size() < 2 * kPooledRows) {
    throw DataError(fmt::format("{} has {} rows with a target, and an update needs {}.",
                                problem.source, rows.size(), 2 * kPooledRows));
  }
  require_floor_holds(model, problem, rows, "The table");
  const Objective objective(model.task, problem.learned, rows);
  Referee referee;
  const Validation validation{&runner,
                              &objective,
                              validation_folds(problem, rows, model.record.kept.folds,
                                               Options().split_seed, problem.row_keys()),
                              static_cast<std::uint64_t>(seed),
                              {},
                              &referee,
                              std::make_shared<Fold>(Fold{rows})};
  std::vector<PartFit> updates = {plan_update(model, validation)};
  fit_parts(updates, kReplacePart, std::nullopt,
            std::max(plan_for(model.record.kept.effort).models / 2, 2));
  const PartFit& update = updates[0];
  const Validated& best = *update.best;
  Refit result{model,
               {{update.name, std::ssize(rows), held_error(update.incumbent, validation),
                 held_error(best, validation), update.wins, update.uses}}};
  Model& updated = result.model;
  Record& record = updated.record;
  std::ranges::copy(referee.decisions, std::back_inserter(record.decisions));
  if (update.wins) update_parts(updated, best.model);
  const Tensor scores = (update.wins ? best : update.incumbent).all_held();
  widen_all(updated, problem, held_out(updated, problem.data, validation.held(), scores));
  if (!update.wins) return result;

  record.remarks.push_back(fmt::format("Updated from {} rows, as: {}.", rows.size(), update.uses));
  record.effects.clear();
  // The old model may have trained on these rows, so its estimate rises and never falls.
  Score score = score_of(updated, linked(updated, scores, problem.data.x, validation.held()),
                         problem, validation.held());
  const std::string metric = model.task->main_metric();
  if (record.error && score.all.named(metric) <= record.error->all.named(metric)) return result;
  score.all.confusion.clear();
  score.method = fmt::format("From the {} rows of the update, each held out in turn.",
                             validation.held().size());
  record.error = score;
  record.known_groups = record.new_groups = record.latest = record.test = std::nullopt;
  record.latest_by.clear();
  return result;
}

}  // namespace architope
