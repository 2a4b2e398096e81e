#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/markup.h"
#include "report/panel.h"

namespace architope::report_detail {
namespace {

double widest_label(const Axis& axis) {
  double widest = 0;
  for (const Tick& tick : axis.ticks) widest = std::max(widest, text_width(tick.label));
  return widest;
}

std::string grid_lines(const Frame& frame) {
  std::string path;
  for (const Tick& tick : frame.x.ticks) {
    path += fmt::format("M{:.1f} {}V{}", frame.x_pixel(tick.value), Frame::top, Frame::bottom);
  }
  for (const Tick& tick : frame.y.ticks) {
    path += fmt::format("M{:.1f} {:.1f}H{}", frame.left(), frame.y_pixel(tick.value), Frame::right);
  }
  return fmt::format(
      "<g fill='none' stroke='currentColor'><path opacity='.18' d='{}'/>"
      "<path opacity='.6' d='M{:.1f} {}V{}H{}'/></g>",
      path, frame.left(), Frame::top, Frame::bottom, Frame::right);
}

bool x_labels_collide(const Frame& frame) {
  const auto collide = [&](const Tick& a, const Tick& b) {
    const double room = frame.x_pixel(b.value) - frame.x_pixel(a.value);
    return text_width(a.label) + text_width(b.label) + 4 > 2 * room;
  };
  return std::ranges::adjacent_find(frame.x.ticks, collide) != frame.x.ticks.end();
}

}  // namespace

double text_width(std::string_view text) {
  const auto capitals = std::ranges::count_if(text, [](char c) { return c >= 'A' && c <= 'Z'; });
  return 7.0 * character_count(text) + 1.5 * capitals;
}

std::string svg_text(double x, double y, std::string_view text, std::string_view attributes) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>", x, y, attributes, escaped(text));
}

double Frame::left() const { return 28 + std::max(widest_label(y), 28.0); }

double Frame::x_pixel(double value) const { return std::lerp(left(), right, x.position(value)); }

double Frame::y_pixel(double value) const { return std::lerp(bottom, top, y.position(value)); }

Panel framed_panel(const Frame& frame, std::string_view title, std::string_view x_label,
                   std::string_view y_label) {
  const std::string centred = "text-anchor='middle'", flush_right = "text-anchor='end'";
  const double centre = (frame.left() + Frame::right) / 2;
  std::string out = grid_lines(frame);
  out += svg_text(centre, 18, shortened(title, 38), centred + " font-size='14' font-weight='600'");
  out += svg_text(-(Frame::top + Frame::bottom) / 2, 14, shortened(y_label, 38),
                  centred + " transform='rotate(-90)'");
  for (const Tick& tick : frame.y.ticks) {
    out += svg_text(frame.left() - 6, frame.y_pixel(tick.value) + 4, tick.label, flush_right);
  }

  const bool slanted = x_labels_collide(frame);
  double y = Frame::bottom + 16;
  for (const Tick& tick : frame.x.ticks) {
    const double x = frame.x_pixel(tick.value);
    const auto slant = fmt::format("{} transform='rotate(-50 {:.1f} {})'", flush_right, x, y - 4);
    out += svg_text(x, y, tick.label, slanted ? slant : centred);
  }
  y += 19 + (slanted ? 0.75 * widest_label(frame.x) : 0);
  out += svg_text(centre, y, shortened(x_label, 48), centred);
  return {y + 8, std::string(title), out};
}

}  // namespace architope::report_detail
