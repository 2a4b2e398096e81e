#include "ensemble/validation.h"

#include <set>

namespace architope {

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

std::vector<Validation> Validation::by_part(const std::vector<int>& route, int parts) const {
  std::vector<Validation> divided(parts, {runner, objective, {}, seed, columns, referee});
  for (const FoldPtr& fold : folds) {
    std::vector<Fold> own(parts);
    for (const auto side : {&Fold::train, &Fold::held}) {
      for (const int row : (*fold).*side) {
        if (route[row] >= 0) (own[route[row]].*side).push_back(row);
      }
    }
    for (int i = 0; i < parts; ++i) {
      divided[i].folds.push_back(std::make_shared<Fold>(std::move(own[i])));
    }
  }
  return divided;
}

Tensor Validated::all_held(std::size_t first) const {
  return at::cat(at::TensorList(held).slice(first));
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
  const std::vector<double> equal(outcomes.size(), 1.0 / static_cast<double>(outcomes.size()));
  const bool last_is_whole = validation.folds.back()->held.empty();
  result.model = last_is_whole ? result.by_fold.back() : blend(result.by_fold, equal);
  return result;
}

void train_trials(const std::string& stage, const std::vector<Trial*>& trials, std::size_t folds) {
  std::vector<Job> jobs;
  std::vector<Trial*> owners;
  for (Trial* trial : trials) {
    const Validation& validation = trial->validation;
    for (auto k = trial->outcomes.size(); k < std::min(folds, validation.folds.size()); ++k) {
      const std::string role = fmt::format("{} {}", trial->role, k);
      Job& job = jobs.emplace_back(trial->candidate, validation.folds[k],
                                   job_seed(validation.seed, trial->candidate, role));
      if (job.candidate.columns.empty()) job.candidate.columns = validation.columns;
      job.optional = trial->optional;
      if (!trial->start.empty()) job.start.model = trial->start[k];
      std::set<int> eighths;
      for (int i = 1; i <= 8; ++i) eighths.insert((job.last_epoch() * i + 7) / 8);
      if (trial->curve && k == 0) job.checkpoints.assign(eighths.begin(), eighths.end());
      owners.push_back(trial);
    }
  }
  if (jobs.empty()) return;
  const Validation& shared = owners[0]->validation;
  auto outcomes = shared.runner->run(stage, *shared.objective, jobs);
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    owners[i]->outcomes.push_back(std::move(outcomes[i]));
  }
}

void train_trials(const std::string& stage, std::vector<Trial>& trials, std::size_t folds) {
  std::vector<Trial*> pointers;
  pointers.reserve(trials.size());
  for (Trial& trial : trials) pointers.push_back(&trial);
  train_trials(stage, pointers, folds);
}

}  // namespace architope
