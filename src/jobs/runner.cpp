#include "jobs/runner.h"

#include <torch/version.h>

#include <numeric>

#include "architope/options.h"
#include "base/threads.h"
#include "learn/engine.h"

namespace architope {
namespace {

std::uint64_t data_key(const Objective& objective) {
  const Dataset& data = objective.data();
  Json setting = {kVersion, objective.name()};
  for (const Input& input : data.inputs) {
    setting.push_back(
        {input.name, input.kind, input.role, input.period, input.low, input.high, input.direction});
  }
  const std::uint64_t key = hash_values(to_tensor(data.weights), hash_bytes(setting.dump()));
  return hash_values(data.y, hash_values(data.x, key));
}

/// Everything outside a job that its outcome depends on.
std::uint64_t setting_key(const Objective& objective, const Hardware& hardware) {
  const Json setting = {TORCH_VERSION, kernels::target_name(), hardware.engine, hardware.device,
                        hardware.precision};
  return hash_bytes(setting.dump(), data_key(objective));
}

double job_cost(const Job& job, const Dataset& data) {
  const int epochs = job.last_epoch() - (job.start.state.empty() ? 0 : job.start.epoch);
  return cost_of(job.candidate, job.fold->train.size(), data) * epochs / job.candidate.epochs;
}

}  // namespace

Runner::Runner(const Machine& machine, const Context& context)
    : context_(context),
      hardware_(machine.hardware),
      threads_(machine.threads),
      executor_(context.executor ? context.executor : thread_executor(machine.threads)) {
  check_device(hardware_.device);
  if (leads() && !context.journal.empty()) journal_.emplace(context.journal);
  if (machine.time_limit > 0) {
    deadline_ =
        context.started + std::chrono::milliseconds(std::llround(1000 * machine.time_limit));
  }
}

std::vector<Outcome> Runner::run(const std::string& stage, const Objective& objective,
                                 const std::vector<Job>& jobs) {
  if (jobs.empty()) return {};
  std::vector<double> costs;
  costs.reserve(jobs.size());
  for (const Job& job : jobs) costs.push_back(job_cost(job, objective.data()));
  std::vector<int> order = indices(std::ssize(jobs));
  // Under a time limit the planned order stands, so that what is finished is whole candidates.
  if (!deadline_) std::ranges::stable_sort(order, std::greater(), [&](int i) { return costs[i]; });

  const std::uint64_t setting = journal_ ? setting_key(objective, hardware_) : 0;
  const auto key = [&](const Job& job) -> std::optional<std::uint64_t> {
    if (!journal_ || learner_of(job.candidate).journal_key().empty()) return {};
    return setting ^ job_key(job);
  };
  double total = std::reduce(costs.begin(), costs.end()), done = 0;
  Outcome nothing;
  nothing.skipped = true;
  const std::string skipped = pack_outcome(nothing);
  Round round{jobs.size()};
  round.work = [&](std::size_t i) {
    const Call call(context_.stop);
    check_cancelled();
    const Job& job = jobs[order[i]];
    const bool late = job.optional && deadline_ && std::chrono::steady_clock::now() > *deadline_;
    return late ? skipped : pack_outcome(run_job(job, objective, hardware_));
  };
  round.fingerprint = [&] {
    // Ranks on unlike processors may round later, derived tables differently.
    std::uint64_t all = job_seconds_.empty() ? data_key(objective) : 0;
    for (const Job& job : jobs) all = hash_bytes(Json(job.candidate).dump(), all ^ job.seed);
    return all;
  };
  round.recall = [&](std::size_t i) {
    const auto id = key(jobs[order[i]]);
    const auto bytes = id ? journal_->find(*id) : std::nullopt;
    if (bytes) total -= costs[order[i]];
    if (bytes && !std::exchange(resumed_, true)) {
      context_.note("Going on from the jobs that an earlier run left in " +
                    context_.journal.string());
    }
    return bytes.value_or("");
  };
  round.record = [&](std::size_t i, const std::string& bytes) {
    if (const auto id = key(jobs[order[i]]); id && bytes != skipped) journal_->append(*id, bytes);
    done += costs[order[i]];
    context_.progress(stage, std::min(done / total, 0.999));
  };
  context_.progress(stage, 0);
  std::vector<std::string> results = executor_->run(round);
  context_.progress(stage, 1);

  std::vector<Outcome> outcomes(jobs.size());
  parallel_for(jobs.size(), threads_, [&](std::size_t i) {
    outcomes[order[i]] = unpack_outcome(std::exchange(results[i], {}));
  });
  job_seconds_.emplace_back();
  for (const Outcome& outcome : outcomes) {
    cut_short_ |= outcome.skipped;
    job_seconds_.back().push_back(outcome.seconds);
  }
  return outcomes;
}

void Runner::finish() {
  if (journal_) journal_->discard();
  journal_.reset();
}

}  // namespace architope
