#include "ensemble/correction.h"

#include "base/threads.h"
#include "ensemble/metric.h"
#include "ensemble/mixture.h"
#include "ensemble/pooling.h"
#include "features/calendar.h"
#include "features/scalings.h"
#include "nn/neighbours.h"

namespace architope {
namespace {

constexpr std::size_t kFewestPoints = 500, kMostPoints = 100'000, kMostAxes = 12;

/// Labels lie in their own order, from 0 to 3. In that of their mean targets, a held-out row of a
/// rare label would find its neighbours by its own target.
Tensor label_positions(const Input& input) {
  return at::linspace(0, 3, std::ssize(input.levels) + 2, at::kFloat).unsqueeze(1);
}

/// The float32 position of a row along `columns`, each times its scale.
ModulePtr coordinates(const std::vector<int>& columns, const std::vector<double>& scales,
                      const Dataset& data, const Rows& rows) {
  std::vector<Scaling> numbers;
  std::vector<int> labels;
  std::vector<Tensor> tables;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Input& input = data.inputs[columns[i]];
    if (input.kind == ColumnKind::category) {
      labels.push_back(columns[i]);
      tables.push_back(label_positions(input) * scales[i]);
      continue;
    }
    const Distribution values(column_at(data.x, columns[i], sample_rows(rows, 4000, 0)));
    Scaling& scaling = numbers.emplace_back(robust_scaling(columns[i], input, values));
    scaling.factor *= scales[i];
    // Held at the edge of the data, a far row would borrow the errors of the rows there.
    if (!scaling.log) scaling.low = input.low - (input.high - input.low);
    scaling.high = input.high + (input.high - input.low);
  }
  std::vector<ModulePtr> members;
  if (!numbers.empty()) members.push_back(scaler(numbers));
  if (!labels.empty()) members.push_back(lookup(labels, tables));
  return concatenate(std::move(members));
}

/// Sets of columns in which rows may be near: a place, a moment, and none in particular.
std::vector<std::vector<int>> leads_of(const std::vector<Input>& inputs,
                                       const std::vector<Influence>& influences) {
  std::vector<std::vector<int>> leads;
  if (const auto places = places_of(inputs); !places.empty()) {
    leads.push_back({places[0][0], places[0][1]});
  }
  const auto moment =
      std::ranges::find_first_of(influences, moments_of(inputs), {}, &Influence::column);
  if (moment != influences.end()) leads.push_back({moment->column});
  leads.emplace_back();
  return leads;
}

class Corrector {
 public:
  Corrector(const Validated& base, const Validation& validation, bool keeps_rows,
            const EffortPlan& effort)
      : base_(base),
        validation_(validation),
        data_(validation.data()),
        rows_(validation.whole->train),
        keeps_rows_(keeps_rows) {
    const Task::Traits traits = validation.objective->task()->traits();
    const Tensor y = take_rows(data_.y, rows_);
    std::vector<ModulePtr> models = base.by_fold;
    models.push_back(base.model);
    for (const ModulePtr& model : models) {
      Tensor own =
          (y - forward_rows(*model, data_.x, rows_, validation.runner->threads())).select(1, 0);
      // Under a quantile loss, residuals lie to one side by design.
      residuals_.push_back(traits.level.value_or(0.5) == 0.5 ? own : own - own.median());
    }
    const Rows queries = positions_in(rows_, validation.folds[0]->held);
    problem_ = {
        .keys = at::zeros({std::ssize(rows_)}, at::kLong).index_fill_(0, to_indices(queries), 1),
        .queries = queries,
        .squared = traits.degree == 2,
        .rounds = effort.metric_rounds,
        .seed = validation.seed};
    unit_ = take_rows(residuals_[0], queries).abs().mean().clamp_min(1e-300).item<double>();
    for (Tensor& own : residuals_) own = (own / unit_).to(at::kFloat);
    problem_.residuals = residuals_[0];
    for (const Tensor& held : base.held) correction.held.push_back(at::zeros_like(held));
  }

  /// Learns a metric on the first fold, and keeps its correction if that gains on the others.
  void try_lead(const std::vector<int>& lead, const std::vector<Influence>& influences) {
    std::vector<int> columns = lead;
    for (const Influence& influence : influences) {
      const bool fresh = std::ranges::count(lead, influence.column) == 0;
      // Along a column with a direction, a correction must not change.
      const bool free = data_.inputs[influence.column].direction == 0;
      if (fresh && free && columns.size() < kMostAxes) columns.push_back(influence.column);
    }
    if (columns.empty()) return;
    std::ranges::stable_partition(
        columns, [&](int j) { return data_.inputs[j].kind != ColumnKind::category; });
    std::vector<float> start;
    for (const int j : columns) {
      const double size = std::ranges::find(influences, j, &Influence::column)->size;
      const double share = std::sqrt(size / std::max(influences[0].size, 1e-300)) + 0.05;
      start.push_back(std::ranges::count(lead, j) > 0 ? 200 / std::pow(lead.size(), 2) : share);
    }
    problem_.points =
        positions(*coordinates(columns, std::vector(columns.size(), 1.0), data_, rows_));
    problem_.wanted = residuals_[0].clone().index_add_(
        0, to_indices(problem_.queries), (correction.held[0].select(1, 0) / -unit_).to(at::kFloat));
    const Metric metric = learn_metric(problem_, to_tensor(start));

    std::vector<int> kept;
    std::vector<double> scales;
    const auto learned = to_vector<double>(metric.scales);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (learned[i] < 0.05 && learned[i] < std::ranges::max(learned)) continue;
      kept.push_back(columns[i]);
      scales.push_back(learned[i]);
    }
    const ModulePtr place = coordinates(kept, scales, data_, rows_);
    const Tensor points = positions(*place);
    std::vector<Tensor> held(base_.held.size());
    parallel_for(held.size(), validation_.runner->threads(), [&](std::size_t k) {
      const Fold& fold = *validation_.folds[k];
      held[k] = forward_rows(*neighbours(place, points, metric, k, fold.train), data_.x, fold.held);
    });
    const std::string subject =
        "near in " + data_.inputs[lead.empty() ? influences[0].column : lead[0]].name;
    if (!adopt(subject, held,
               [&] { return neighbours(place, points, metric, held.size(), rows_); }))
      return;
    for (const int j : kept) {
      if (std::ranges::count(correction.columns, j) == 0) correction.columns.push_back(j);
    }
  }

  Correction correction;

 private:
  Tensor positions(Module& place) const { return forward_rows(place, data_.x, rows_); }

  /// The residuals of the model of fold `k`, or of the final one after them, at its own `rows`.
  [[nodiscard]] ModulePtr neighbours(const ModulePtr& place, const Tensor& points,
                                     const Metric& metric, std::size_t k, const Rows& rows) const {
    const Rows own = positions_in(rows_, rows);
    const Cloud all{take_rows(points, own), softened(take_rows(residuals_[k], own),
                                                     at::full({1}, metric.clip, at::kFloat))};
    const Cloud kept = keeps_rows_ ? all : pooled(all);
    const double prior = metric.prior * kept.values.size(0) / all.values.size(0);
    return std::make_shared<Neighbours>(place, kept.points, kept.values.to(at::kDouble) * unit_,
                                        prior);
  }

  bool adopt(const std::string& subject, const std::vector<Tensor>& held,
             const std::function<ModulePtr()>& final_module) {
    const auto with = [&](double gain) {
      Validated sum = base_;
      for (std::size_t k = 0; k < held.size(); ++k)
        sum.held[k] = sum.held[k] + correction.held[k] + held[k] * gain;
      return sum;
    };
    const std::array gains = {0.25, 0.4, 0.55, 0.7, 0.85, 1.0, 1.2, 1.5, 2.0, 2.5};
    const double gain = std::ranges::min(
        gains, {}, [&](double tried) { return held_error(with(tried), validation_); });
    const std::size_t first = validation_.first_unraced();
    const Validated before = with(0), after = with(gain);
    if (!validation_.referee->prefers(kCorrect, subject, held_losses(before, validation_, first),
                                      held_losses(after, validation_, first))) {
      return false;
    }
    for (std::size_t k = 0; k < held.size(); ++k)
      correction.held[k] = correction.held[k] + held[k] * gain;
    const ModulePtr own = blend({final_module()}, {{gain}});
    correction.model = correction.model ? flat_blend({correction.model, own}, {{1, 1}}) : own;
    return true;
  }

  const Validated& base_;
  const Validation& validation_;
  const Dataset& data_;
  const Rows& rows_;
  bool keeps_rows_;
  std::vector<Tensor> residuals_;  ///< Of each fold's model and the final one, in `unit_`s.
  double unit_ = 1;
  MetricProblem problem_;
};

}  // namespace

Correction fit_correction(const Validated& base, const Validation& validation,
                          const std::vector<Influence>& influences, bool keeps_rows,
                          const EffortPlan& effort) {
  const Fold& fold = *validation.folds[0];
  const std::size_t size = validation.whole->train.size();
  if (validation.data().y.size(1) > 1 || size < kFewestPoints || size > kMostPoints) return {};
  if (fold.held.size() < kFewestPoints / 10 || !validation.objective->task()->traits().residual)
    return {};
  Corrector corrector(base, validation, keeps_rows, effort);
  for (const auto& lead : leads_of(validation.data().inputs, influences)) {
    corrector.try_lead(lead, influences);
    // Two sets of clusters could differ by one row, and so show it.
    if (!effort.explores || (!keeps_rows && corrector.correction.model)) break;
  }
  return corrector.correction;
}

Validated corrected(Validated validated, const Correction& correction) {
  if (!correction.model) return validated;
  validated.model = flat_blend({validated.model, correction.model}, {{1, 1}});
  for (std::size_t k = 0; k < validated.held.size(); ++k) {
    validated.held[k] = validated.held[k] + correction.held[k];
  }
  return validated;
}

}  // namespace architope
