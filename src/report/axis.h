#pragma once

#include <limits>
#include <span>
#include <string>
#include <vector>

namespace architope::report_detail {

/// Finite, small enough that differences are too, and positive on a logarithmic axis.
bool drawable(double value, bool logarithmic = false);

struct Range {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  /// Ignores values that cannot be drawn.
  void include(double value);
};

struct Tick {
  double value;
  std::string label;
};

struct Axis {
  Range range;  ///< Never empty. Powers of ten if `logarithmic`.
  bool logarithmic = false;
  std::vector<Tick> ticks;

  /// From 0 at the low end to 1 at the high end.
  double position(double value) const;
};

/// Covers `values`, and `margin` times their span more at each end.
Axis linear_axis(Range values, double margin);
Axis logarithmic_axis(Range values, double margin);
Axis category_axis(std::span<const std::string> names);

}  // namespace architope::report_detail
