#include <algorithm>
#include <array>
#include <climits>

#include "architope/error.h"
#include "architope/executor.h"

#ifdef ARCHITOPE_MPI
#include <mpi.h>

#include <future>
#include <thread>

#include "base/threads.h"
#endif

namespace architope {
namespace {

#ifdef ARCHITOPE_MPI
/// Every rank runs the same workflow, so a job travels as its index. Rank 0 deals them out, and
/// works too, on a second thread; all ranks get all results.
class MpiExecutor final : public Executor {
 public:
  MpiExecutor() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
    if (ranks_ > 1) return;
    MPI_Finalize();
    throw UsageError(
        "This is one of several tasks, but MPI cannot reach the others. Start them with Open MPI's "
        "mpirun or with srun --mpi=pmix. If each has work of its own, set ARCHITOPE_NO_MPI=1.");
  }
  ~MpiExecutor() override { MPI_Finalize(); }

  [[nodiscard]] bool leads() const override { return rank_ == 0; }
  void abandon(int exit_code) override { MPI_Abort(MPI_COMM_WORLD, exit_code); }

  std::vector<std::string> run(const Round& round) override {
    require_agreement(round.fingerprint());
    std::vector<std::string> results(round.jobs);
    leads() ? deal(round, results) : serve(round);
    for (std::string& result : results) {
      int size = static_cast<int>(result.size());
      MPI_Bcast(&size, 1, MPI_INT, 0, MPI_COMM_WORLD);
      result.resize(size);
      MPI_Bcast(result.data(), size, MPI_CHAR, 0, MPI_COMM_WORLD);
    }
    return results;
  }

 private:
  static constexpr int kNone = -1;

  /// A blocking receive would spin, and take a core from a rank with work to do.
  static void pause() { std::this_thread::sleep_for(std::chrono::microseconds(200)); }

  static void require_agreement(std::uint64_t fingerprint) {
    // The greatest of the complements is the complement of the least.
    std::array extremes = {fingerprint, ~fingerprint};
    MPI_Allreduce(MPI_IN_PLACE, extremes.data(), 2, MPI_UINT64_T, MPI_MAX, MPI_COMM_WORLD);
    if (extremes[0] == ~extremes[1]) return;
    throw DataError(
        "The ranks do not hold the same data and options. Give each the same copy of the table. If "
        "each has work of its own, set ARCHITOPE_NO_MPI=1.");
  }

  static bool arrived(int source, MPI_Status& status) {
    int flag = 0;
    MPI_Iprobe(source, 0, MPI_COMM_WORLD, &flag, &status);
    return flag != 0;
  }

  static std::string work(const Round& round, int job) {
    std::string result;
    parallel_for(1, 1, [&](std::size_t /*only*/) { result = round.work(job); });
    if (result.size() > INT_MAX)
      throw DataError("A model is over 2 GB, which MPI cannot send. Run this on one machine.");
    return result;
  }

  static void serve(const Round& round) {
    for (int job = 0;;) {
      MPI_Status status;
      while (!arrived(0, status)) pause();
      MPI_Recv(&job, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      if (job == kNone) return;
      const std::string result = work(round, job);
      MPI_Send(result.data(), static_cast<int>(result.size()), MPI_CHAR, 0, 0, MPI_COMM_WORLD);
    }
  }

  void deal(const Round& round, std::vector<std::string>& results) const {
    std::vector<int> waiting, running(ranks_, kNone);
    for (int job = static_cast<int>(round.jobs) - 1; job >= 0; --job) {
      results[job] = round.recall(job);
      if (results[job].empty()) waiting.push_back(job);
    }
    std::future<std::string> own;
    const auto hand = [&](int rank) {
      int& job = running[rank];
      job = waiting.empty() ? kNone : waiting.back();
      if (job != kNone) waiting.pop_back();
      if (rank > 0) MPI_Send(&job, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
      if (rank == 0 && job != kNone)
        own = std::async(std::launch::async, work, std::cref(round), job);
    };
    const auto finish = [&](int rank, std::string result) {
      const int job = running[rank];
      hand(rank);
      round.record(job, results[job] = std::move(result));
    };
    for (int rank = 0; rank < ranks_; ++rank) hand(rank);
    while (std::ranges::max(running) != kNone) {
      MPI_Status status;
      if (arrived(MPI_ANY_SOURCE, status)) {
        int size = 0;
        MPI_Get_count(&status, MPI_CHAR, &size);
        std::string result(size, '\0');
        MPI_Recv(result.data(), size, MPI_CHAR, status.MPI_SOURCE, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
        finish(status.MPI_SOURCE, std::move(result));
      } else if (own.valid() &&
                 own.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
        finish(0, own.get());
      } else {
        pause();
      }
    }
  }

  int rank_ = 0, ranks_ = 1;
};
#endif

}  // namespace

std::shared_ptr<Executor> mpi_executor() {
  if (!has_other_ranks()) return nullptr;
#ifdef ARCHITOPE_MPI
  return std::make_shared<MpiExecutor>();
#else
  throw UsageError("This build has no MPI. Run it without mpirun, or build where CMake finds MPI.");
#endif
}

}  // namespace architope
