#include "report/thinning.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

namespace architope::report_detail {

std::vector<Point> sample_points(std::span<const Point> points, std::size_t count) {
  if (points.size() <= count) return {points.begin(), points.end()};
  const auto [lowest, highest] = std::ranges::minmax(points, {}, &Point::y);
  std::vector<Point> sample{lowest, highest};
  // One at random from each stretch: a fixed stride would lock on to periodic rows.
  std::mt19937_64 random(points.size());
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t begin = i * points.size() / count, end = (i + 1) * points.size() / count;
    sample.push_back(points[begin + random() % (end - begin)]);
  }
  return sample;
}

std::vector<Point> visible_vertices(std::span<const Point> line) {
  std::vector<Point> vertices;
  for (auto first = line.begin(); first != line.end();) {
    const auto end = std::find_if(first, line.end(), [&](Point point) {
      return std::floor(point.x) != std::floor(first->x);
    });
    const auto [lowest, highest] = std::ranges::minmax_element(first, end, {}, &Point::y);
    for (const auto kept : std::set{first, lowest, highest, end - 1}) vertices.push_back(*kept);
    first = end;
  }
  return vertices;
}

}  // namespace architope::report_detail
