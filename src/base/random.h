#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <utility>

namespace architope {

/// A seed for a named use of `seed`. The mixing constants are SplitMix64's.
constexpr std::uint64_t derive_seed(std::uint64_t seed, std::uint64_t use) {
  std::uint64_t z = seed + 0x9e3779b97f4a7c15ULL * (use + 1);
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ULL;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebULL;
  return z ^ (z >> 31);
}

/// Draws that are the same under every standard library, which <random>'s distributions are not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(derive_seed(seed, 0)) {}

  std::uint64_t next() { return derive_seed(seed_, count_++); }
  std::uint32_t below(std::uint32_t n) { return ((next() >> 32) * n) >> 32; }
  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(next() >> 11) * 0x1p-53;
  }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }
  template <class Range>
  void shuffle(Range& values) {
    for (auto i = values.size(); i > 1; --i) std::swap(values[i - 1], values[below(i)]);
  }

 private:
  std::uint64_t seed_, count_ = 0;
};

}  // namespace architope
