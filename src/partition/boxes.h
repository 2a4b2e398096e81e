#pragma once

#include <limits>

#include "architope/nn.h"
#include "architope/schema.h"

namespace architope {

inline constexpr int kMaxParts = 5000;

/// low <= value < high. A missing value is in no range.
struct Range {
  int column = 0;
  double low = std::numeric_limits<double>::lowest();
  double high = std::numeric_limits<double>::infinity();
};

/// Just `value`.
Range point_range(int column, double value);

/// The rows within all of its ranges. Boxes of the same name make one part.
struct Box {
  std::string part;
  std::vector<Range> ranges;
};

/// The boxes must not overlap.
PartitionPtr box_partition(const std::vector<Box>& boxes, const std::vector<Input>& inputs);

/// The boxes of a `box_partition`; empty for any other.
std::vector<Box> boxes_of(const Partition& partition);

bool overlap(const Box& first, const Box& second);
std::string describe(const Box& box, const std::vector<Input>& inputs);

/// The columns that decide a partition, where it says.
std::vector<int> deciding_columns(const Partition& partition);

}  // namespace architope
