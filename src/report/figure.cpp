#include <fmt/format.h>

#include <algorithm>

#include "report/markup.h"
#include "report/panel.h"

namespace architope {
namespace report_detail {
namespace {

/// A file cannot know its background; this grey has a contrast of 4 to 1 on white and on black.
constexpr std::string_view standalone_attributes =
    "xmlns='http://www.w3.org/2000/svg' color='#757e89'";

std::string svg_element(std::span<const Heatmap> maps, std::span<const Plot> plots,
                        std::string_view attributes) {
  std::vector<Panel> panels;
  for (const Heatmap& map : maps) panels.push_back(draw(map));
  for (const Plot& plot : plots) panels.push_back(draw(plot));
  std::string elements, description;
  double width = 0, height = 0;
  for (const Panel& panel : panels) {
    elements += fmt::format("<g transform='translate({})'>{}</g>\n", width, panel.elements);
    description += (description.empty() ? "" : "; ") + panel.title;
    width += Panel::width;
    height = std::max(height, panel.height);
  }
  return fmt::format(
      "<svg {0} width='{1}' height='{2:.0f}' viewBox='0 0 {1} {2:.0f}' role='img' aria-label='{3}' "
      "fill='currentColor' font-family='system-ui,sans-serif' font-size='12'>\n{4}</svg>\n",
      attributes, width, height, escaped(description), elements);
}

}  // namespace

std::string inline_figures(std::span<const Plot> plots) {
  std::string out;
  for (const Plot& plot : plots) out += svg_element({}, std::span(&plot, 1), "");
  return out.empty() ? out : "<div class='figures'>" + out + "</div>\n";
}

}  // namespace report_detail

std::string svg_figure(std::span<const Plot> panels) {
  return report_detail::svg_element({}, panels, report_detail::standalone_attributes);
}

std::string svg_figure(std::span<const Heatmap> maps, std::span<const Plot> plots) {
  return report_detail::svg_element(maps, plots, report_detail::standalone_attributes);
}

}  // namespace architope
