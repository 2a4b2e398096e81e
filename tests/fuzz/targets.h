#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace architope::test {

/// A reader of untrusted bytes. `accepts` is false if it refused them with a message of its own.
/// Any other exception, or a crash, is a finding.
struct FuzzTarget {
  const char* name;
  bool (*accepts)(std::string_view bytes);
  std::vector<std::string> (*seeds)();  ///< Inputs that it accepts.
};

extern const FuzzTarget kTableTarget, kOptionsTarget, kModelTarget;

}  // namespace architope::test
