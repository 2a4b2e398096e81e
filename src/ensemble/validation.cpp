#include "ensemble/validation.h"

#include "nn/blend.h"

namespace architope {
namespace {

/// The jobs of one round, each with the trial that it belongs to.
struct Batch {
  Job& add(Trial& trial, const FoldPtr& fold, const std::string& place) {
    const Validation& validation = trial.validation;
    owners.push_back(&trial);
    Job& job =
        jobs.emplace_back(trial.candidate, fold,
                          job_seed(validation.seed, trial.candidate, trial.role + " " + place));
    if (job.candidate.columns.empty()) job.candidate.columns = validation.columns;
    job.optional = trial.optional;
    return job;
  }

  [[nodiscard]] std::vector<Outcome> run(const std::string& stage) const {
    if (jobs.empty()) return {};
    const Validation& shared = owners[0]->validation;
    return shared.runner->run(stage, *shared.objective, jobs);
  }

  std::vector<Job> jobs;
  std::vector<Trial*> owners;
};

}  // namespace

Rows Validation::held(std::size_t first) const {
  Rows rows;
  for (std::size_t k = first; k < folds.size(); ++k) {
    rows.insert(rows.end(), folds[k]->held.begin(), folds[k]->held.end());
  }
  return rows;
}

std::size_t Validation::first_unraced() const { return held(1).empty() ? 0 : 1; }

std::size_t Validation::fewest_rows() const {
  std::size_t fewest = SIZE_MAX;
  for (const FoldPtr& fold : folds) fewest = std::min(fewest, fold->train.size());
  return fewest;
}

Validation Validation::on(Folds others) const {
  Validation copy = *this;
  copy.folds = std::move(others);
  return copy;
}

std::vector<Validation> Validation::by_part(const std::vector<int>& route, int parts) const {
  const auto divide = [&](const Fold& fold) {
    std::vector<Fold> own(parts);
    for (const auto side : {&Fold::train, &Fold::held}) {
      for (const int row : fold.*side) {
        if (route[row] >= 0) (own[route[row]].*side).push_back(row);
      }
    }
    return own;
  };
  std::vector<Validation> divided(parts, on({}));
  for (const FoldPtr& fold : folds) {
    for (int i = 0; Fold& own : divide(*fold))
      divided[i++].folds.push_back(std::make_shared<Fold>(std::move(own)));
  }
  for (int i = 0; Fold& own : divide(*whole))
    divided[i++].whole = std::make_shared<Fold>(std::move(own));
  return divided;
}

Tensor Validated::all_held(std::size_t first) const {
  return at::cat(at::TensorList(held).slice(first));
}

Validated as_it_is(const ModulePtr& module, const Validation& validation) {
  Validated validated{module, std::vector(validation.folds.size(), module)};
  for (const FoldPtr& fold : validation.folds) {
    validated.held.push_back(forward_rows(*module, validation.data().x, fold->held));
  }
  return validated;
}

Validated narrowed(const Validated& validated, const Validation& whole, const Validation& part) {
  Validated own = validated;
  for (std::size_t k = 0; k < own.held.size(); ++k) {
    own.held[k] = take_rows(own.held[k], positions_in(whole.folds[k]->held, part.folds[k]->held));
  }
  return own;
}

std::vector<double> held_losses(const Validated& validated, const Validation& validation,
                                std::size_t first) {
  return validation.objective->losses(validated.all_held(first), validation.held(first));
}

double held_error(const Validated& validated, const Validation& validation, std::size_t first) {
  return validation.objective->mean(validated.all_held(first), validation.held(first));
}

double Trial::error() const { return outcomes.empty() ? INFINITY : outcomes[0].error(); }

std::optional<Validated> Trial::validated() const {
  if (outcomes.size() < validation.folds.size()) return {};
  Validated result;
  for (const Outcome& outcome : outcomes) {
    if (!outcome.usable()) return {};
    result.by_fold.push_back(outcome.model);
    result.held.push_back(outcome.predictions);
  }
  result.model = finals.empty() ? result.by_fold[0] : mean_of(finals);
  return result;
}

void train_trials(const std::string& stage, const std::vector<Trial*>& trials, std::size_t folds) {
  Batch batch;
  for (Trial* trial : trials) {
    const Validation& validation = trial->validation;
    for (auto k = trial->outcomes.size(); k < std::min(folds, validation.folds.size()); ++k) {
      Job& job = batch.add(*trial, validation.folds[k], std::to_string(k));
      if (trial->tunes != nullptr) job.start.model = trial->tunes->outcomes[k].model;
      if (k == 0 && trial->stops_early) job.stop_early();
    }
  }
  for (std::size_t i = 0; Outcome& outcome : batch.run(stage)) {
    Trial& trial = *batch.owners[i++];
    if (trial.stops_early && trial.outcomes.empty() && outcome.usable())
      trial.candidate.epochs = outcome.epoch;
    trial.outcomes.push_back(std::move(outcome));
  }
}

void finish_trials(const std::string& stage, const std::vector<Trial*>& trials) {
  Batch batch;
  for (Trial* trial : trials) {
    for (int copy = 0; copy < trial->copies; ++copy) {
      Job& job = batch.add(*trial, trial->validation.whole, fmt::format("copy {}", copy));
      const Trial* source = trial->tunes;
      if (source == nullptr) continue;
      job.start.model = source->finals.empty() ? source->outcomes[0].model
                                               : source->finals[copy % source->finals.size()];
    }
  }
  for (std::size_t i = 0; const Outcome& outcome : batch.run(stage)) {
    Trial& trial = *batch.owners[i++];
    if (outcome.usable()) trial.finals.push_back(outcome.model);
  }
}

std::vector<Trial*> each_of(std::vector<Trial>& trials) {
  std::vector<Trial*> pointers;
  pointers.reserve(trials.size());
  for (Trial& trial : trials) pointers.push_back(&trial);
  return pointers;
}

}  // namespace architope
