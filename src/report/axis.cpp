#include "report/axis.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/markup.h"

namespace architope::report_detail {
namespace {

constexpr int most_intervals = 7;

Range widened(Range range, double margin) {
  if (range.low > range.high) return {0, 1};
  const double span = range.high - range.low;
  const double size = std::max(std::abs(range.low), std::abs(range.high));
  double extra = margin * span;
  // Ticks need digits that tell them apart.
  if (span <= 1e-13 * size) extra = size / 10;
  if (size < 1e-150) extra = 1;
  return {range.low - extra, range.high + extra};
}

/// The least of 1, 2 or 5 times a power of ten that gives few enough intervals.
double tick_step(Range range) {
  const double least = (range.high - range.low) / most_intervals;
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

/// `step` sets the precision and the unit.
Tick tick_at(double value, double step) {
  const double size = std::abs(value);
  if (size < step / 2) return {0, "0"};
  const int digits = static_cast<int>(std::log10(size / step)) + 2;
  std::string label;
  if (size >= 1e9 || size < 1e-4) {
    label = fmt::format("{:.{}g}", size, digits);
  } else if (step >= 5e5) {
    label = fmt::format("{:.10g}M", size / 1e6);
  } else if (step >= 1e3) {
    label = fmt::format("{:.10g}k", size / 1e3);
  } else {
    label = fmt::format("{:.{}g}", size, std::max(digits, 9));
  }
  return {value, (value < 0 ? "−" : "") + label};
}

std::vector<Tick> even_ticks(Range range) {
  const double step = tick_step(range);
  std::vector<Tick> ticks;
  for (auto i = std::llround(std::ceil(range.low / step - 1e-9)); i <= range.high / step + 1e-9;
       ++i) {
    ticks.push_back(tick_at(i * step, step));
  }
  return ticks;
}

}  // namespace

bool drawable(double value, bool logarithmic) {
  return std::abs(value) < 1e150 && (!logarithmic || value > 1e-150);
}

void Range::include(double value) {
  if (!drawable(value)) return;
  low = std::min(low, value);
  high = std::max(high, value);
}

double Axis::position(double value) const {
  return ((logarithmic ? std::log10(value) : value) - range.low) / (range.high - range.low);
}

Axis linear_axis(Range values, double margin) {
  const Range range = widened(values, margin);
  return {range, false, even_ticks(range)};
}

Axis logarithmic_axis(Range values, double margin) {
  if (values.low > values.high) values = {1, 10};
  if (values.high < values.low * (1 + 1e-12)) values = {values.low / 2, values.high * 2};
  Axis axis{widened({std::log10(values.low), std::log10(values.high)}, margin), true, {}};
  const auto [low, high] = axis.range;
  if (high - low < 1) {
    axis.ticks = even_ticks({std::pow(10, low), std::pow(10, high)});
    return axis;
  }
  const int stride = static_cast<int>(std::ceil((high - low) / most_intervals));
  for (int decade = static_cast<int>(std::floor(low)); decade <= high; ++decade) {
    for (const double factor : {1, 2, 5}) {
      const double value = factor * std::pow(10, decade), position = axis.position(value);
      const bool wanted = factor == 1 ? decade % stride == 0 : high - low < 2.5;
      if (wanted && position >= 0 && position <= 1) axis.ticks.push_back(tick_at(value, value));
    }
  }
  return axis;
}

Axis category_axis(std::span<const std::string> names) {
  Axis axis{{-0.5, names.size() - 0.5}, false, {}};
  for (std::size_t i = 0; i < names.size(); i += 1 + names.size() / 17) {
    axis.ticks.push_back({static_cast<double>(i), shortened(names[i], 18)});
  }
  return axis;
}

}  // namespace architope::report_detail
