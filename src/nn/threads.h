#pragma once

#include <cstddef>
#include <functional>

namespace architope {

/// Keeps LibTorch's own operations on the calling thread while it lives, so that sums are taken in
/// one order whatever the machine.
class SerialTorch {
 public:
  SerialTorch();
  ~SerialTorch();
  SerialTorch(const SerialTorch&) = delete;
  SerialTorch& operator=(const SerialTorch&) = delete;

 private:
  int before_;
};

/// Calls `body(0)` to `body(count - 1)`, started in that order, on `threads` threads (0: one a
/// core).
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& body);

/// CPU seconds that this thread has used.
double thread_seconds();

}  // namespace architope
