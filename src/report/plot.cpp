#include "report/plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "report/markup.h"
#include "report/panel.h"
#include "report/thinning.h"

namespace architope::report_detail {
namespace {

constexpr std::size_t most_points = 2500;

/// Mid-tones, which stand out from white and from black.
constexpr std::array series_palette{"#3b82d9", "#e8801a", "#1fa67a", "#d9485f", "#9a6bdb",
                                    "#b39b14", "#22aecb", "#dd6fb8", "#a0714f", "#8590a0"};

std::string series_colour(std::size_t index) {
  if (index < series_palette.size()) return series_palette[index];
  return fmt::format("hsl({},45%,58%)", index * 137 % 360);  // The golden angle.
}

/// A series, cut wherever a line has a point that cannot be drawn.
using Strokes = std::vector<std::vector<Point>>;

Strokes drawable_strokes(const Series& series, const Plot& plot) {
  Strokes strokes(1);
  for (std::size_t i = 0; i < std::min(series.x.size(), series.y.size()); ++i) {
    if (drawable(series.x[i], plot.log_x) && drawable(series.y[i], plot.log_y)) {
      strokes.back().push_back({series.x[i], series.y[i]});
    } else if (plot.style == Plot::Style::lines && !strokes.back().empty()) {
      strokes.emplace_back();
    }
  }
  return strokes;
}

Frame frame_around(std::span<const Strokes> series, const Plot& plot) {
  Range x, y;
  for (const Strokes& strokes : series) {
    for (const auto& stroke : strokes) {
      for (const Point point : stroke) {
        x.include(point.x);
        y.include(point.y);
      }
    }
  }
  if (plot.guide == Plot::Guide::zero) y.include(0);
  if (plot.guide == Plot::Guide::diagonal) {
    x.include(y.low);
    x.include(y.high);
    y = x;
  }
  const auto axis = [](Range range, bool logarithmic) {
    return (logarithmic ? logarithmic_axis : linear_axis)(range, 0.04);
  };
  return {plot.x_names.empty() ? axis(x, plot.log_x) : category_axis(plot.x_names),
          axis(y, plot.log_y)};
}

std::string series_path(const Strokes& strokes, const Frame& frame, Plot::Style style) {
  const bool joined = style == Plot::Style::lines;
  std::string path;
  for (std::vector<Point> points : strokes) {
    for (Point& point : points) point = {frame.x_pixel(point.x), frame.y_pixel(point.y)};
    if (joined) points = visible_vertices(points);
    for (std::size_t i = 0; i < points.size(); ++i) {
      // A segment of no length with round caps is a dot, in a third of the bytes of a circle.
      const auto [x, y] = points[i];
      path += joined && i > 0 ? fmt::format("L{:.1f} {:.1f}", x, y)
                              : fmt::format("M{:.1f} {:.1f}h0", x, y);
    }
  }
  return path;
}

std::string guide_line(const Frame& frame, Plot::Guide guide) {
  if (guide == Plot::Guide::none || frame.y.logarithmic) return "";
  const Range y = guide == Plot::Guide::diagonal ? frame.y.range : Range{0, 0};
  return fmt::format(
      "<path stroke='currentColor' stroke-dasharray='4 4' d='M{:.1f} {:.1f}L{} {:.1f}'/>",
      frame.left(), frame.y_pixel(y.low), Frame::right, frame.y_pixel(y.high));
}

void add_legend(Panel& panel, std::span<const Series> series) {
  constexpr double indent = 24, line_height = 17;
  double x = Panel::width;
  const auto add = [&](const std::string& name, const std::string& colour) {
    const double width = text_width(name) + 24;
    if (x + width > Panel::width) {
      x = indent;
      panel.height += line_height;
    }
    panel.elements += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='4' fill='{}'/>", x + 4,
                                  panel.height - 10, colour);
    panel.elements += svg_text(x + 12, panel.height - 6, name);
    x += width;
  };
  const std::size_t named = std::min(series.size(), series_palette.size());
  for (std::size_t i = 0; i < named; ++i) {
    if (!series[i].name.empty()) add(shortened(series[i].name, 44), series_colour(i));
  }
  if (named < series.size()) add("and " + count_text(series.size() - named) + " more", "none");
}

}  // namespace

Panel draw(const Plot& plot) {
  std::vector<Strokes> series;
  std::size_t total = 1;
  for (const Series& one : plot.series) {
    series.push_back(drawable_strokes(one, plot));
    total += series.back().front().size();
  }
  std::string pen = "stroke-width='1.8'";
  if (plot.style == Plot::Style::points) {
    // Series keep their share of the points, but a small one does not vanish.
    for (Strokes& strokes : series) {
      strokes[0] = sample_points(strokes[0], 3 + strokes[0].size() * most_points / total);
    }
    pen = total > 500 ? "stroke-width='2.6' stroke-opacity='.8'"
                      : "stroke-width='5' stroke-opacity='.8'";
  }

  const Frame frame = frame_around(series, plot);
  Panel panel = framed_panel(frame, plot.title, plot.x_label, plot.y_label);
  panel.elements +=
      fmt::format("<g fill='none' stroke-linecap='round' stroke-linejoin='round' {}>", pen);
  for (std::size_t i = 0; i < series.size(); ++i) {
    panel.elements += fmt::format("<path stroke='{}' d='{}'/>", series_colour(i),
                                  series_path(series[i], frame, plot.style));
  }
  panel.elements += "</g>" + guide_line(frame, plot.guide);
  add_legend(panel, plot.series);
  return panel;
}

}  // namespace architope::report_detail
