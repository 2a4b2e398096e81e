#pragma once

#include <limits>

#include "base/text.h"

namespace architope::table_detail {

inline constexpr std::size_t kMaxColumns = 20'000;
inline constexpr std::size_t kMaxCellBytes = 1 << 20;
inline constexpr std::size_t kMaxRowBytes = 4 << 20;
inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

/// The most rows in a block of `columns` columns.
inline int block_rows(std::size_t columns) {
  return std::clamp<std::size_t>((1 << 21) / (columns + 1), 1, 1 << 15);
}

}  // namespace architope::table_detail
