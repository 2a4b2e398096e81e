#include "base/rows.h"

#include <numeric>

#include "base/random.h"

namespace architope {

std::vector<int> indices(std::int64_t count) {
  std::vector<int> list(count);
  std::iota(list.begin(), list.end(), 0);
  return list;
}

Rows sample_rows(const Rows& rows, std::size_t count, std::uint64_t seed) {
  if (rows.size() <= count) return rows;
  Random random(seed);
  Rows sample;
  for (std::size_t i = 0; sample.size() < count; ++i) {
    if (random.below(rows.size() - i) < count - sample.size()) sample.push_back(rows[i]);
  }
  return sample;
}

Rows positions_in(const Rows& all, const Rows& some) {
  Rows positions;
  positions.reserve(some.size());
  for (const int row : some) positions.push_back(std::ranges::lower_bound(all, row) - all.begin());
  return positions;
}

}  // namespace architope
