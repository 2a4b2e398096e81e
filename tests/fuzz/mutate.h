#pragma once

#include <array>
#include <string>

#include "base/random.h"

namespace architope::test {

/// Changes a byte or a number, or drops or repeats a stretch.
inline void mutate(std::string& bytes, Random& random) {
  static const std::array kNumbers = {"-1",         "0",     "2",    "7", "0.5",
                                      "4294967297", "1e308", "null", "[]"};
  if (bytes.empty()) return;
  const std::size_t at = random.below(bytes.size()), length = 1 + random.below(12);
  const std::size_t digit = bytes.find_first_of("0123456789", at);
  const auto kind = random.below(6);
  if (kind == 0) {
    bytes[at] = static_cast<char>(random.below(256));
  } else if (kind == 1) {
    bytes.erase(at, length);
  } else if (kind == 2) {
    bytes.insert(random.below(bytes.size()), bytes.substr(at, length));
  } else if (digit != std::string::npos) {
    bytes.replace(digit, bytes.find_first_not_of("0123456789.", digit) - digit,
                  kNumbers[random.below(kNumbers.size())]);
  }
}

}  // namespace architope::test
