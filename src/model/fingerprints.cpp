#include "model/fingerprints.h"

namespace architope {
namespace {

constexpr std::size_t kMostFingerprints = 250'000;

}  // namespace

std::vector<std::int32_t> row_fingerprints(const Tensor& x, const Tensor& y, const Rows& rows) {
  std::vector<std::int32_t> prints;
  prints.reserve(rows.size());
  for (const int row : rows) {
    prints.push_back(static_cast<std::int32_t>(hash_row(y, row, hash_row(x, row))));
  }
  return prints;
}

Tensor fingerprints_of(std::vector<std::int32_t> prints, const Tensor& earlier) {
  if (earlier.defined())
    std::ranges::copy(to_vector<std::int32_t>(earlier), std::back_inserter(prints));
  std::ranges::sort(prints);
  prints.erase(std::ranges::unique(prints).begin(), prints.end());
  prints.resize(std::min(prints.size(), kMostFingerprints));
  return to_tensor(prints);
}

bool never_seen(const Tensor& fingerprints, std::int32_t print) {
  const std::span stored(fingerprints.const_data_ptr<std::int32_t>(), fingerprints.numel());
  return (stored.size() < kMostFingerprints || print < stored.back()) &&
         !std::ranges::binary_search(stored, print);
}

}  // namespace architope
