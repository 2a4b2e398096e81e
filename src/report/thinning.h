#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace architope::report_detail {

struct Point {
  double x, y;
};

/// A seeded sample of `count` points from all through `points`, and the lowest and the highest.
std::vector<Point> sample_points(std::span<const Point> points, std::size_t count);

/// The vertices, in pixels, that make a difference: the ends and the extremes of each run within
/// a column of pixels. A sample would lose spikes and move jumps.
std::vector<Point> visible_vertices(std::span<const Point> line);

}  // namespace architope::report_detail
