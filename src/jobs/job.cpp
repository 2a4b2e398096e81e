#include "jobs/job.h"

#include "base/threads.h"
#include "learn/pairing.h"
#include "nn/archive.h"

namespace architope {
namespace {

bool all_finite(const Module& model) {
  return std::ranges::all_of(model.parameters(), [](const Tensor& parameter) {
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

void Job::stop_early() {
  stops_early = true;
  checkpoints.clear();
  for (int epoch = 10; epoch < candidate.epochs; epoch += epoch / 4) checkpoints.push_back(epoch);
  checkpoints.push_back(candidate.epochs);
}

std::uint64_t job_seed(std::uint64_t seed, const Candidate& candidate, std::string_view role) {
  Json identity = candidate;
  identity.erase("epochs");
  return hash_bytes(role, hash_bytes(identity.dump(), seed));
}

std::uint64_t job_key(const Job& job) {
  const Json identity = {job.candidate, job.checkpoints, job.keep, job.stops_early,
                         learner_of(job.candidate).journal_key()};
  const std::uint64_t key =
      hash_bytes(pack_outcome({job.start}), hash_bytes(identity.dump(), job.seed));
  return hash_rows(job.fold->held, hash_rows(job.fold->train, key));
}

Outcome run_job(const Job& job, const Objective& objective, const Hardware& hardware) {
  const double began = thread_seconds();
  const Dataset& data = objective.data();
  const Fold& fold = *job.fold;
  const Lesson lesson{data, fold.train, job.candidate, job.seed, job.start, hardware};
  const auto learning = begin_lesson(lesson);

  Outcome outcome, best;
  double training_seconds = 0;
  for (const int epoch :
       job.checkpoints.empty() ? std::vector{job.last_epoch()} : job.checkpoints) {
    const double resumed = thread_seconds();
    static_cast<Checkpoint&>(outcome) = learning->run_to(epoch);
    outcome.clock[epoch] = training_seconds += thread_seconds() - resumed;
    outcome.predictions = forward_rows(*outcome.model, data.x, fold.held);
    const double error = fold.held.empty() ? 0 : objective.mean(outcome.predictions, fold.held);
    outcome.diverged = !std::isfinite(error) || !all_finite(*outcome.model);
    if (outcome.diverged) break;
    outcome.errors[epoch] = error;
    if (!job.stops_early) continue;
    // A gain this small is not worth the larger model.
    if (error < 0.9995 * best.error()) best = outcome;
    if (std::distance(outcome.errors.find(best.epoch), outcome.errors.end()) > 2) break;
  }
  if (best.model) outcome = std::move(best);
  if (job.keep != Job::Keep::state) outcome.state.clear();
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
  for (std::size_t i = 0; i < outcome.state.size(); ++i) {
    archive.tensors[fmt::format("state{:06}", i)] = outcome.state[i];
  }
  return pack(archive);
}

Outcome unpack_outcome(std::string_view bytes) {
  Archive archive = unpack(bytes);
  const Json& json = archive.manifest;
  const int epoch = json["epoch"];
  Outcome outcome{{archive.modules["model"], {}, epoch},
                  archive.tensors["predictions"],
                  json["errors"],
                  json["clock"],
                  json["seconds"],
                  json["diverged"],
                  json["skipped"]};
  for (const auto& [name, tensor] : archive.tensors) {
    if (name.starts_with("state")) outcome.state.push_back(tensor);
  }
  return outcome;
}

}  // namespace architope
