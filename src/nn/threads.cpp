#include "nn/threads.h"

#include <ATen/Parallel.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <ctime>

namespace architope {

SerialTorch::SerialTorch() : before_(at::get_num_threads()) {
  if (before_ != 1) at::set_num_threads(1);
}

SerialTorch::~SerialTorch() {
  if (before_ != 1) at::set_num_threads(before_);
}

void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& body) {
  const SerialTorch serial;
  const int cores = tbb::info::default_concurrency();
  const int workers = std::min<std::size_t>(threads > 0 ? std::min(threads, cores) : cores, count);
  std::atomic<std::size_t> next = 0;
  const auto work = [&](int /*worker*/) {
    if (at::get_num_threads() != 1) at::set_num_threads(1);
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
