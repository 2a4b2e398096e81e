#include <fmt/format.h>

#include <numeric>

#include "architope/workflow.h"
#include "base/random.h"
#include "construct/simulators.h"
#include "options/table.h"

namespace architope {
namespace {

using Point = std::vector<double>;

/// Only this many columns matter; any more are distractions, as in real tables.
constexpr int kActiveColumns = 6;

Point random_direction(Random& random, int size, double length) {
  Point point(size);
  for (double& value : point) value = random.normal();
  const double norm = std::sqrt(std::inner_product(point.begin(), point.end(), point.begin(), 0.0));
  for (double& value : point) value *= length / norm;
  return point;
}

double dot(const Point& a, const Point& x) {
  return std::inner_product(a.begin(), a.end(), x.begin(), 0.0);
}

struct Law {
  Law(Random& random, int size)
      : level(random.normal()),
        phase(random.uniform(0, 6.28)),
        slope(random_direction(random, size, 0.8)),
        wave(random_direction(random, size, 2)),
        bend(random_direction(random, size, 0.6)) {}

  double operator()(const Point& x) const {
    return level + dot(slope, x) + 0.6 * std::sin(dot(wave, x) + phase) +
           dot(bend, x) * dot(bend, x);
  }

  double level, phase;
  Point slope, wave, bend;
};

using Borders = std::function<int(const Point&)>;

/// Halves the largest box again and again, near its middle, in one of the first three columns.
Borders box_borders(Random& random, int parts, int size) {
  struct Cut {
    int part, column;
    double at;
  };
  const int axes = std::min(size, 3);
  std::vector<Cut> cuts;
  std::vector<std::pair<Point, Point>> boxes = {{Point(axes, -1), Point(axes, 1)}};
  std::vector<double> volumes = {1};
  while (boxes.size() < parts) {
    const int part = static_cast<int>(std::ranges::max_element(volumes) - volumes.begin());
    const int column = static_cast<int>(random.below(axes));
    const double share = random.uniform(0.35, 0.65);
    cuts.push_back(
        {part, column, std::lerp(boxes[part].first[column], boxes[part].second[column], share)});
    boxes.push_back(boxes[part]);
    boxes[part].second[column] = boxes.back().first[column] = cuts.back().at;
    volumes.push_back(volumes[part] * (1 - share));
    volumes[part] *= share;
  }
  return [cuts](const Point& x) {
    int part = 0;
    for (int i = 0; i < cuts.size(); ++i) {
      if (part == cuts[i].part && x[cuts[i].column] >= cuts[i].at) part = i + 1;
    }
    return part;
  };
}

/// Each row goes to the highest of some scores: linear ones, with a wave added if `curved`.
Borders score_borders(Random& random, int parts, int size, bool curved) {
  std::vector<std::pair<Point, Point>> scores(parts);
  for (auto& [slope, wave] : scores) {
    slope = random_direction(random, size, 1);
    wave = random_direction(random, size, curved ? 2.5 : 0);
  }
  return [scores](const Point& x) {
    const auto score = [&](const auto& s) {
      return dot(s.first, x) + 0.5 * std::cos(dot(s.second, x));
    };
    return static_cast<int>(std::ranges::max_element(scores, {}, score) - scores.begin());
  };
}

}  // namespace

Table generate(const GenerateOptions& options) {
  check_options(options);
  const Pattern kind = options.kind;
  if (const double cells = 1.0 * options.rows * options.columns; cells > 1e9) {
    throw UsageError(fmt::format("That is {:.0f} cells, and the limit is 1,000,000,000.", cells));
  }
  if (kind == Pattern::phases || kind == Pattern::flow || kind == Pattern::tariff)
    return simulated(options);
  Random random(options.seed);
  const int size = std::min(options.columns, kActiveColumns);
  const int parts = kind == Pattern::smooth || kind == Pattern::noise ? 1 : options.parts;
  const Borders part_of = kind == Pattern::boxes
                              ? box_borders(random, parts, size)
                              : score_borders(random, parts, size, kind == Pattern::curved);
  std::vector<Law> laws;
  Column part{{"part", ColumnKind::category}}, y{{"y"}};
  for (int k = 1; k <= parts; ++k) {
    laws.emplace_back(random, size);
    part.labels.push_back(fmt::format("p{}", k));
  }
  Table table{"the generated table"};
  for (int j = 1; j <= options.columns; ++j) table.columns.push_back({{fmt::format("x{}", j)}});
  const auto rounded = [](double value) { return std::round(value * 1e5) / 1e5; };
  Point x(options.columns);
  for (int row = 0; row < options.rows; ++row) {
    for (int j = 0; j < options.columns; ++j)
      table.columns[j].values.push_back(x[j] = rounded(random.uniform(-1, 1)));
    const int index = part_of(x);
    const double noise = random.normal();
    part.values.push_back(index);
    y.values.push_back(
        rounded(kind == Pattern::noise ? noise : laws[index](x) + options.noise * noise));
  }
  table.columns.push_back(std::move(part));
  table.columns.push_back(std::move(y));
  return table;
}

}  // namespace architope
