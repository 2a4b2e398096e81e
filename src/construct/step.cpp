#include <fmt/format.h>

#include "base/message.h"
#include "base/threads.h"
#include "construct/target.h"
#include "nn/constructions.h"
#include "nn/dense.h"
#include "nn/tensors.h"
#include "options/table.h"

namespace architope {
namespace {

/// From `start` to the next stretch's, every function of the stated slope that passes through the
/// samples stays between `low` and `high`.
struct Stretch {
  double start = 0, value = 0, low = 0, high = 0;
};

struct Steps {
  std::vector<double> thresholds, levels;
};

std::int64_t count_steps(const Target& target, const Promise& promise) {
  const double rise = promise.rho * (target.to - target.from);
  // 1.1 / 0.1 is 11, whatever float64 makes of it.
  const double count = std::max(1.0, std::ceil(rise / promise.epsilon * (1 - 1e-15)));
  if (count <= kMaxUnits) return static_cast<std::int64_t>(count);
  throw UsageError(
      message("That takes {:.15g} steps, and the limit is {}. Pass --epsilon {:.3g} or more.",
              count, kMaxUnits, rounded_up(rise / kMaxUnits)));
}

/// Cuts each of the lecture's steps into `pieces` stretches; the last step may have fewer.
std::vector<Stretch> survey_steps(const Target& target, Promise& promise, std::int64_t steps,
                                  std::int64_t pieces) {
  const double width = std::min(promise.epsilon / promise.rho, target.to - target.from);
  std::vector<Stretch> stretches;
  stretches.reserve(steps * pieces);
  double x = target.from, value = target({&x, 1});
  for (std::int64_t i = 1; x < target.to; ++i) {
    const double along = static_cast<double>(i) / static_cast<double>(pieces) * width;
    const double next = i == steps * pieces ? target.to : std::min(target.from + along, target.to);
    const double there = target({&next, 1});
    promise.see({&x, 1}, value, {&next, 1}, there);
    const double middle = (value + there) / 2, reach = promise.rho * (next - x) / 2;
    stretches.push_back({x, value, middle - reach, middle + reach});
    x = next;
    value = there;
  }
  promise.check_slopes();
  return stretches;
}

/// The lecture's network. A level leaves g(b_j) only where g keeps its steepest slope for the whole
/// step, and then by no more than rounding, which would otherwise tip the error past epsilon.
Steps even_steps(std::span<const Stretch> stretches, std::size_t pieces, double allowed) {
  Steps steps;
  for (std::size_t first = 0; first < stretches.size(); first += pieces) {
    double level = stretches[first].value;
    for (std::size_t i = first; i < std::min(first + pieces, stretches.size()); ++i) {
      level = std::min(std::max(level, stretches[i].high - allowed), stretches[i].low + allowed);
    }
    steps.thresholds.push_back(stretches[first].start);
    steps.levels.push_back(level);
  }
  return steps;
}

/// Each step goes on for as long as one level can serve it.
Steps longest_steps(std::span<const Stretch> stretches, double allowed) {
  Steps steps;
  double low = 0, high = 0;
  for (const Stretch& stretch : stretches) {
    low = std::min(low, stretch.low);
    high = std::max(high, stretch.high);
    if (steps.levels.empty() || high - low > 2 * allowed) {
      steps.thresholds.push_back(stretch.start);
      steps.levels.emplace_back();
      low = stretch.low;
      high = stretch.high;
    }
    steps.levels.back() = (low + high) / 2;
  }
  return steps;
}

/// Random points, and both ends of every step.
Tensor step_test_points(const Target& target, const std::vector<double>& thresholds) {
  std::vector<double> ends = {target.to};
  for (const double threshold : thresholds) {
    ends.insert(ends.end(), {std::nextafter(threshold, target.from), threshold});
  }
  return at::cat({target.sample(1 << 17), to_tensor(ends).unsqueeze(1)});
}

}  // namespace

Construction construct_step(const Function& g, const ConstructOptions& options) {
  const Call call;
  if (options.dim != 1) {
    throw UsageError("step takes a function of one variable. For more, use boxes or shallow.");
  }
  const Target target(g, options);
  Promise promise(target, options);
  const std::int64_t count = count_steps(target, promise);
  const std::int64_t pieces = std::max<std::int64_t>(4, (1 << 16) / count);
  promise.probe();
  const auto stretches = survey_steps(target, promise, count, pieces);
  const double allowed = promise.epsilon - promise.rounding(0.25);
  const Steps steps =
      options.adaptive ? longest_steps(stretches, allowed) : even_steps(stretches, pieces, allowed);

  Construction built{constructed_model(target, threshold_network(steps.thresholds, steps.levels)),
                     std::ssize(steps.levels), promise.epsilon};
  const Tensor x = step_test_points(target, steps.thresholds);
  built.error = (built.model.predict(x).values - target.values(x)).abs().max().item<double>();
  promise.check_error(built.error);
  write_record(
      built, options, {{"kind", "step"}, {"norm", "uniform"}},
      {fmt::format("Threshold units on [{}, {}]: {}{}.", target.from, target.to, built.units,
                   options.adaptive ? fmt::format(", where even steps take {}", count) : ""),
       fmt::format("Uniform error: at most {} is promised, and {:.4g} was measured.",
                   promise.epsilon, built.error)});
  return built;
}

}  // namespace architope
