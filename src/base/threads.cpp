#include "base/threads.h"

#include <ATen/Parallel.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <ctime>

#include "architope/error.h"

// These set the calling thread's counts alone, where at::set_num_threads sets the whole process's.
// They come with LibTorch, and are null in a build of it that has no OpenMP or no MKL.
extern "C" {
__attribute__((weak)) void omp_set_num_threads(int) noexcept;
__attribute__((weak)) int MKL_Set_Num_Threads_Local(int);
}

namespace architope {
namespace {

thread_local std::stop_token current_stop;

}  // namespace

// at::get_num_threads comes first: its first call on a thread sets that thread's counts.
Call::Call(const std::stop_token& stop)
    : outer_stop_(current_stop), torch_threads_(at::get_num_threads()) {
  if (stop.stop_possible()) current_stop = stop;
  if (omp_set_num_threads != nullptr) omp_set_num_threads(1);
  if (MKL_Set_Num_Threads_Local != nullptr) mkl_threads_ = MKL_Set_Num_Threads_Local(1);
}

Call::~Call() {
  if (MKL_Set_Num_Threads_Local != nullptr) MKL_Set_Num_Threads_Local(mkl_threads_);
  if (omp_set_num_threads != nullptr) omp_set_num_threads(torch_threads_);
  current_stop = outer_stop_;
}

void check_cancelled() {
  if (current_stop.stop_requested()) throw Cancelled();
}

void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& body) {
  const int cores = threads == 1 ? 1 : tbb::info::default_concurrency();
  const int workers = std::min<std::size_t>(threads > 0 ? std::min(threads, cores) : cores, count);
  const std::stop_token stop = current_stop;
  std::atomic<std::size_t> next = 0;
  const auto work = [&](int /*worker*/) {
    const Call call(stop);
    try {
      for (std::size_t i = next++; i < count; i = next++) body(i);
    } catch (...) {
      next = count;
      throw;
    }
  };
  if (workers <= 1) return work(0);
  tbb::task_arena(workers).execute([&] { tbb::parallel_for(0, workers, work); });
}

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

}  // namespace architope
