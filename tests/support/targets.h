#pragma once

#include <hwy/targets.h>

#include <set>

#include "kernels/dense.h"
#include "support/support.h"

namespace architope::test {

/// Runs `body` on each SIMD target that the kernels were built for and this machine has.
inline void on_each_target(const std::function<void()>& body) {
  std::set<std::string> seen;
  const std::int64_t supported = hwy::SupportedTargets();
  for (std::int64_t left = supported; left != 0; left &= left - 1) {
    hwy::SetSupportedTargetsForTest(left);
    if (!seen.insert(kernels::target_name()).second) continue;
    SCOPED_TRACE(kernels::target_name());
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace architope::test
