#pragma once

#include <span>
#include <string>
#include <vector>

namespace architope {

struct Series {
  std::string name;
  std::vector<double> x, y;
};

struct Plot {
  enum class Style { lines, points };
  enum class Guide { none, diagonal, zero };
  std::string title, x_label, y_label;
  std::vector<Series> series;
  Style style = Style::lines;
  bool log_x = false, log_y = false;
  Guide guide = Guide::none;              ///< A dashed line at y = x or y = 0; linear axes only.
  std::vector<std::string> x_names = {};  ///< If given, x counts these categories from 0.
};

/// Values on a regular grid, drawn as colours.
struct Heatmap {
  std::string title, x_label, y_label;
  double x_low = 0, x_high = 1, y_low = 0, y_high = 1;
  int columns = 0;
  std::vector<double> values;  ///< Row by row, from `y_low` up.
};

/// An SVG file with the panels side by side.
std::string svg_figure(std::span<const Plot> panels);
std::string svg_figure(std::span<const Heatmap> maps, std::span<const Plot> plots = {});

}  // namespace architope
