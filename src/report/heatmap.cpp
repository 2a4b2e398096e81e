#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/panel.h"

namespace architope::report_detail {
namespace {

constexpr int shade_count = 48;
constexpr std::size_t most_cells_across = 200;

/// Five stops of viridis, whose lightness rises evenly.
std::string shade_colour(int shade) {
  constexpr std::array<std::array<double, 3>, 5> stops{
      {{68, 1, 84}, {59, 82, 139}, {33, 145, 140}, {94, 201, 98}, {253, 231, 37}}};
  const double position = (shade + 0.5) / shade_count * (stops.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  std::string colour = "#";
  for (int channel = 0; channel < 3; ++channel) {
    const double level =
        std::lerp(stops[below][channel], stops[below + 1][channel], position - below);
    colour += fmt::format("{:02x}", std::lround(level));
  }
  return colour;
}

/// One path for each shade, in which neighbours of that shade merge.
std::string heatmap_cells(const Heatmap& map, const Frame& frame, const Axis& scale) {
  if (map.columns <= 0 || std::ssize(map.values) < map.columns) return "";
  const std::size_t columns = map.columns, rows = map.values.size() / columns;
  const std::size_t across = std::min(columns, most_cells_across);
  const std::size_t up = std::min(rows, most_cells_across);
  const auto shade_at = [&](std::size_t x, std::size_t y) {
    const double value = map.values[y * rows / up * columns + x * columns / across];
    if (!drawable(value)) return -1;
    return std::min(static_cast<int>(scale.position(value) * shade_count), shade_count - 1);
  };
  std::array<std::string, shade_count> paths;
  for (std::size_t y = 0; y < up; ++y) {
    for (std::size_t x = 0, end = 0; x < across; x = end) {
      const int shade = shade_at(x, y);
      while (end < across && shade_at(end, y) == shade) ++end;
      if (shade >= 0) paths[shade] += fmt::format("M{0} {1}H{2}v1H{0}", x, y, end);
    }
  }
  std::string out = fmt::format(
      "<g shape-rendering='crispEdges' transform='translate({:.1f} {}) scale({:.5f} {:.5f})'>",
      frame.left(), Frame::bottom, (Frame::right - frame.left()) / across,
      (Frame::top - Frame::bottom) / up);
  for (int shade = 0; shade < shade_count; ++shade) {
    if (paths[shade].empty()) continue;
    out += fmt::format("<path fill='{}' d='{}'/>", shade_colour(shade), paths[shade]);
  }
  return out + "</g>";
}

void add_colour_bar(Panel& panel, const Frame& bar) {
  const double step = (Frame::right - bar.left()) / shade_count;
  for (int shade = 0; shade < shade_count; ++shade) {
    // Each reaches the right end under the next, which leaves no seams.
    panel.elements +=
        fmt::format("<path fill='{0}' d='M{1:.1f} {2:.1f}H{3}v8H{1:.1f}'/>", shade_colour(shade),
                    bar.left() + shade * step, panel.height, Frame::right);
  }
  panel.height += 28;
  for (const Tick& tick : bar.x.ticks) {
    panel.elements +=
        svg_text(bar.x_pixel(tick.value), panel.height - 6, tick.label, "text-anchor='middle'");
  }
}

Axis axis_over(std::span<const double> values) {
  Range range;
  for (const double value : values) range.include(value);
  return linear_axis(range, 0);
}

}  // namespace

Panel draw(const Heatmap& heatmap) {
  const Frame frame{axis_over(std::array{heatmap.x_low, heatmap.x_high}),
                    axis_over(std::array{heatmap.y_low, heatmap.y_high})};
  const Axis scale = axis_over(heatmap.values);
  Panel panel = framed_panel(frame, heatmap.title, heatmap.x_label, heatmap.y_label);
  panel.elements += heatmap_cells(heatmap, frame, scale);
  add_colour_bar(panel, {scale, frame.y});
  return panel;
}

}  // namespace architope::report_detail
