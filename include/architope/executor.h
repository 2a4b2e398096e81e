#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace architope {

/// Independent jobs, each a pure function of its index.
struct Round {
  std::size_t jobs = 0;
  /// Runs a job. It is called from several threads at once.
  std::function<std::string(std::size_t)> work;
  /// The leader's: the result of a job that an earlier run finished, or an empty string.
  std::function<std::string(std::size_t)> recall;
  /// The leader's: told of each new result as it comes, one call at a time.
  std::function<void(std::size_t, const std::string&)> record;
  /// A hash of the data and the jobs, on which all processes must agree.
  std::function<std::uint64_t()> fingerprint = [] { return 0; };
};

/// Decides who runs which job, and nothing else.
class Executor {
 public:
  virtual ~Executor() = default;
  /// Starts jobs in the order of their indices, and returns all results.
  virtual std::vector<std::string> run(const Round& round) = 0;
  /// Whether this process owns the journal and the outputs.
  [[nodiscard]] virtual bool leads() const { return true; }
  /// Ends the other processes of a run that has failed in this one.
  virtual void abandon(int /*exit_code*/) {}
};

/// 0 threads means one for each core.
std::shared_ptr<Executor> thread_executor(int threads);

/// Whether `mpirun`, `mpiexec` or `srun` started this process as one of several, and the variable
/// ARCHITOPE_NO_MPI is not set.
bool has_other_ranks();

/// The ranks of such a launch, all of which must run the same command on the same data; otherwise
/// null. Call it once.
std::shared_ptr<Executor> mpi_executor();

}  // namespace architope
