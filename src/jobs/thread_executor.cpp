#include <mutex>

#include "architope/executor.h"
#include "base/text.h"
#include "base/threads.h"

namespace architope {
namespace {

class ThreadExecutor final : public Executor {
 public:
  explicit ThreadExecutor(int threads) : threads_(threads) {}

  std::vector<std::string> run(const Round& round) override {
    std::vector<std::string> results(round.jobs);
    for (std::size_t job = 0; job < round.jobs; ++job) results[job] = round.recall(job);
    std::mutex mutex;
    parallel_for(round.jobs, threads_, [&](std::size_t job) {
      if (!results[job].empty()) return;
      results[job] = round.work(job);
      const std::scoped_lock lock(mutex);
      round.record(job, results[job]);
    });
    return results;
  }

 private:
  int threads_;
};

}  // namespace

bool has_other_ranks() {
  const auto several = [](const char* name) {
    const char* count = std::getenv(name);
    return count != nullptr && to_number(count) > 1;
  };
  return std::getenv("ARCHITOPE_NO_MPI") == nullptr &&
         (several("OMPI_COMM_WORLD_SIZE") || several("PMI_SIZE") ||
          several("SLURM_STEP_NUM_TASKS"));
}

std::shared_ptr<Executor> thread_executor(int threads) {
  return std::make_shared<ThreadExecutor>(threads);
}

}  // namespace architope
