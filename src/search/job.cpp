#include "search/job.h"

#include "kernels/random.h"
#include "nn/archive.h"
#include "nn/threads.h"
#include "train/trainer.h"

namespace architope {
namespace {

bool all_finite(const Module& network) {
  return std::ranges::all_of(network.parameters(), [](const Tensor& parameter) {
    return std::isfinite(parameter.detach().sum().item<double>());
  });
}

std::uint64_t hash_rows(const Rows& rows, std::uint64_t seed) {
  return hash_bytes({reinterpret_cast<const char*>(rows.data()), rows.size() * sizeof(rows[0])},
                    seed);
}

}  // namespace

double Outcome::error() const {
  return usable() && !errors.empty() ? errors.rbegin()->second : INFINITY;
}

std::uint64_t job_seed(std::uint64_t seed, const Candidate& candidate, std::string_view role) {
  Json identity = candidate;
  identity.erase("epochs");
  return hash_bytes(role, hash_bytes(identity.dump(), seed));
}

std::uint64_t job_key(const Job& job) {
  const Json identity = {job.candidate, job.checkpoints, job.keep, job.start.epoch,
                         find_family(job.candidate.family).journal_key};
  std::uint64_t key = hash_bytes(identity.dump(), job.seed);
  if (job.start.model) {
    for (const Tensor& tensor : job.start.model->parameters()) key = hash_values(tensor, key);
  }
  return hash_rows(job.fold->held, hash_rows(job.fold->train, key));
}

Outcome run_job(const Job& job, const Objective& objective, const Hardware& hardware) {
  const double began = thread_seconds();
  const Dataset& data = objective.data();
  const Candidate& candidate = job.candidate;
  const Fold& fold = *job.fold;
  const Outcome& start = job.start;

  const bool further = start.model && start.moments.empty();
  const ModulePtr unscaler =
      further ? start.model->members()[2]->copy()
              : fit_target_unscaler(candidate.recipe, data, fold.train,
                                    candidate.training.loss.kind != Loss::Kind::mse);
  const Features features = further ? Features{start.model->members()[0]->copy()}
                                    : fit_features(candidate.recipe, data, fold.train, *unscaler,
                                                   derive_seed(job.seed, 1));
  const Samples samples(data, fold.train, features, unscaler);
  const ModulePtr network = start.model ? start.model->members()[1]->copy()
                                        : make_network(candidate, samples.inputs(),
                                                       samples.outputs(), derive_seed(job.seed, 2));
  const auto engine = make_engine(hardware, {network, candidate.training.loss, samples.inputs(),
                                             samples.outputs(), start.moments});

  Outcome outcome{chain({features.module, network, unscaler})};
  outcome.epoch = further ? 0 : start.epoch;
  double training_seconds = 0;
  for (const int epoch :
       job.checkpoints.empty() ? std::vector{job.last_epoch()} : job.checkpoints) {
    const double resumed = thread_seconds();
    train_epochs(*engine, samples, candidate.training, derive_seed(job.seed, 3), outcome.epoch,
                 epoch);
    outcome.clock[epoch] = training_seconds += thread_seconds() - resumed;
    outcome.moments = engine->pause();
    outcome.epoch = epoch;
    outcome.predictions = forward_rows(*outcome.model, data.x, fold.held);
    const double error = fold.held.empty() ? 0 : objective.mean(outcome.predictions, fold.held);
    outcome.diverged = !std::isfinite(error) || !all_finite(*network);
    if (outcome.diverged) break;
    outcome.errors[epoch] = error;
  }
  if (job.keep != Job::Keep::state) outcome.moments.clear();
  if (job.keep != Job::Keep::model) outcome.predictions.reset();
  if (job.keep == Job::Keep::errors) outcome.model.reset();
  outcome.seconds = thread_seconds() - began;
  return outcome;
}

std::string pack_outcome(const Outcome& outcome) {
  Archive archive{{{"epoch", outcome.epoch},
                   {"errors", outcome.errors},
                   {"clock", outcome.clock},
                   {"seconds", outcome.seconds},
                   {"diverged", outcome.diverged},
                   {"skipped", outcome.skipped}},
                  {{"model", outcome.model}},
                  {{"predictions", outcome.predictions}}};
  for (std::size_t i = 0; i < outcome.moments.size(); ++i) {
    archive.tensors[fmt::format("moment{:06}", i)] = outcome.moments[i];
  }
  return pack(archive);
}

Outcome unpack_outcome(std::string_view bytes) {
  Archive archive = unpack(bytes);
  const Json& json = archive.manifest;
  Outcome outcome{archive.modules["model"],
                  {},
                  json["epoch"],
                  archive.tensors["predictions"],
                  json["errors"],
                  json["clock"],
                  json["seconds"],
                  json["diverged"],
                  json["skipped"]};
  for (const auto& [name, tensor] : archive.tensors) {
    if (name.starts_with("moment")) outcome.moments.push_back(tensor);
  }
  return outcome;
}

}  // namespace architope
