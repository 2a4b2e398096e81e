#pragma once

#include <cstdint>
#include <vector>

namespace architope {

/// Indices of a table's rows.
using Rows = std::vector<std::int32_t>;

}  // namespace architope
