#pragma once

#include <cstddef>
#include <functional>
#include <stop_token>

namespace architope {

/// The library's stay on one thread. While it lives, LibTorch works on this thread alone, so that
/// sums are taken in one order on any machine. It changes nothing for other threads.
class Call {
 public:
  /// With no `stop`, that of the enclosing call still holds.
  explicit Call(const std::stop_token& stop = {});
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

 private:
  std::stop_token outer_stop_;
  int torch_threads_, mkl_threads_ = 0;
};

/// Throws `Cancelled` if the caller has asked this thread's call to stop.
void check_cancelled();

/// Calls `body(0)` to `body(count - 1)`, started in that order, on `threads` threads (0: one a
/// core).
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& body);

/// CPU seconds that this thread has used.
double thread_seconds();

}  // namespace architope
