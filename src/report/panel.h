#pragma once

#include <span>
#include <string>
#include <string_view>

#include "report/axis.h"
#include "report/plot.h"

namespace architope::report_detail {

/// One chart as SVG elements. Text and rules take the colour that they inherit.
struct Panel {
  /// About a phone's width, so that text is never scaled down by much.
  static constexpr double width = 380;
  double height = 0;
  std::string title;
  std::string elements;
};

/// The rectangle of a panel that holds the data.
struct Frame {
  static constexpr double top = 30, bottom = 250, right = Panel::width - 16;
  Axis x, y;

  double left() const;
  double x_pixel(double value) const;
  double y_pixel(double value) const;
};

/// Title, grid and axes. The caller adds the data, and a key below `height`.
Panel framed_panel(const Frame& frame, std::string_view title, std::string_view x_label,
                   std::string_view y_label);

double text_width(std::string_view text);
std::string svg_text(double x, double y, std::string_view text, std::string_view attributes = "");

Panel draw(const Plot& plot);
Panel draw(const Heatmap& heatmap);

/// A grid for the page, of as many columns as fit. Empty if `plots` is.
std::string inline_figures(std::span<const Plot> plots);

}  // namespace architope::report_detail
