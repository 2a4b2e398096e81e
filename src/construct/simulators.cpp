#include "construct/simulators.h"

#include <fmt/format.h>

#include <array>

#include "base/random.h"

namespace architope {
namespace {

struct Run {
  std::array<double, 3> inputs;
  int part = 0;
  double y = 0;
  bool exact = false;  ///< Whether it has no noise.
};

struct Simulator {
  std::vector<Column> inputs;
  Names parts;
  Run (*run)(Random&);
};

double rounded_to(double value, double per_unit) { return std::round(value * per_unit) / per_unit; }

double log_uniform(Random& random, double low, double high) {
  return rounded_to(low * std::pow(high / low, random.uniform()), 1e4);
}

/// The density of one of three fluids. It jumps along the boiling curve, which ends at the critical
/// point. Landau's cubic m^3 + t m = h gives that shape.
Run fluid_run(Random& random) {
  const double fluid = random.below(3), temperature = rounded_to(random.uniform(250, 420), 100),
               pressure = log_uniform(random, 1, 150);
  const double reduced = temperature / (350 + 20 * fluid), t = 8 * (reduced - 1),
               h = std::log(pressure / (45 + 15 * fluid)) - (6 + fluid / 2) * (1 - 1 / reduced);
  double m = std::copysign(std::cbrt(std::abs(h)) + std::sqrt(std::abs(t)) + 0.1, h);
  for (int step = 0; step < 40; ++step) m -= (m * m * m + t * m - h) / (3 * m * m + t);
  return {
      {fluid, temperature, pressure}, static_cast<int>(h > 0), (200 + 40 * fluid) * std::exp(m)};
}

/// The friction factor of a smooth pipe: 64 / Re while the flow is laminar, and then Blasius's law.
Run pipe_run(Random& random) {
  const double diameter = log_uniform(random, 10, 100), speed = log_uniform(random, 0.05, 3),
               viscosity = log_uniform(random, 1, 30);
  const double reynolds = 1000 * diameter * speed / viscosity;
  const bool turbulent = reynolds > 2300;
  return {{diameter, speed, viscosity},
          static_cast<int>(turbulent),
          turbulent ? 0.316 / std::pow(reynolds, 0.25) : 64 / reynolds};
}

/// The price of a parcel: a flat fee, then two bands with a cliff before each. Abroad, the second
/// starts sooner.
Run parcel_run(Random& random) {
  const double zone = random.below(3), weight = rounded_to(random.uniform(0.1, 30), 100),
               distance = rounded_to(random.uniform(5, 900), 10);
  if (weight < 5) return {{zone, weight, distance}, 0, 4.9, true};
  const double price = (1 + zone / 4) * (6 + 0.3 * weight + 0.2 * std::sqrt(distance));
  const bool heavy = weight >= (zone == 2 ? 15 : 20);
  return {{zone, weight, distance}, heavy ? 2 : 1, heavy ? 12 + 1.2 * price : price};
}

Simulator simulator_of(Pattern kind) {
  const auto labels = [](const char* name, const Names& all) {
    return Column{{name, ColumnKind::category}, {}, all};
  };
  if (kind == Pattern::flow)
    return {{{{"diameter"}}, {{"speed"}}, {{"viscosity"}}}, {"laminar", "turbulent"}, pipe_run};
  if (kind == Pattern::phases) {
    return {{labels("fluid", {"A", "B", "C"}), {{"temperature"}}, {{"pressure"}}},
            {"vapour", "liquid"},
            fluid_run};
  }
  return {{labels("zone", {"local", "national", "abroad"}), {{"weight"}}, {{"distance"}}},
          {"flat", "standard", "heavy"},
          parcel_run};
}

}  // namespace

Table simulated(const GenerateOptions& options) {
  const Simulator simulator = simulator_of(options.kind);
  Table table{"the generated table", simulator.inputs};
  for (int j = 4; j <= options.columns; ++j) table.columns.push_back({{fmt::format("x{}", j)}});
  Column part{{"part", ColumnKind::category}, {}, simulator.parts}, y{{"y"}};
  Random random(options.seed);
  for (int row = 0; row < options.rows; ++row) {
    const Run run = simulator.run(random);
    for (std::size_t j = 0; Column& column : table.columns) {
      column.values.push_back(j < run.inputs.size() ? run.inputs[j++]
                                                    : rounded_to(random.uniform(-1, 1), 1e5));
    }
    part.values.push_back(run.part);
    const double noise = options.noise * random.normal();
    y.values.push_back(run.exact ? run.y : rounded_to(run.y * (1 + noise), 1e7));
  }
  table.columns.push_back(std::move(part));
  table.columns.push_back(std::move(y));
  return table;
}

}  // namespace architope
