#pragma once

#include <algorithm>
#include <iterator>

#include "architope/rows.h"

namespace architope {

/// 0 to `count` - 1: of columns, parts or anything else.
std::vector<int> indices(std::int64_t count);

inline Rows all_rows(std::int64_t count) { return indices(count); }

/// At most `count` of `rows`, drawn without replacement and kept in order.
Rows sample_rows(const Rows& rows, std::size_t count, std::uint64_t seed);

/// The positions in `all` of `some`. Both rise.
Rows positions_in(const Rows& all, const Rows& some);

template <class Keep>
std::vector<int> those_where(const std::vector<int>& list, Keep keep) {
  std::vector<int> kept;
  std::ranges::copy_if(list, std::back_inserter(kept), keep);
  return kept;
}

}  // namespace architope
