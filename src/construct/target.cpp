#include "construct/target.h"

#include <fmt/ranges.h>

#include <numeric>

#include "base/message.h"
#include "base/random.h"
#include "partition/boxes.h"

namespace architope {
namespace {

// Differences and squares of such values and lengths stay within float64.
constexpr double kLargestValue = 1e150, kShortestSide = 1e-100;

double distance_between(Target::Point a, Target::Point b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(sum);
}

}  // namespace

std::vector<std::string> variable_names(const ConstructOptions& options) {
  if (options.dim == 1 && options.function.find("x1") == std::string::npos) return {"x"};
  std::vector<std::string> names;
  for (int i = 1; i <= options.dim; ++i) names.push_back(fmt::format("x{}", i));
  return names;
}

double halton(std::int64_t index, int axis) {
  constexpr std::array<int, kMaxVariables> kPrimes = {2, 3, 5, 7, 11, 13, 17, 19};
  const int base = kPrimes.at(axis);
  double value = 0, place = 1;
  for (; index > 0; index /= base) value += (place /= base) * static_cast<double>(index % base);
  return value;
}

double rounded_up(double value) {
  const double unit = std::pow(10, std::floor(std::log10(value)) - 2);
  return std::isfinite(value) ? std::ceil(value / unit) * unit : value;
}

Target::Target(const Function& g, const ConstructOptions& options)
    : dim(options.dim), from(options.from), to(options.to), g_(g) {
  if (dim < 1 || dim > kMaxVariables) {
    throw UsageError(message("--dim must be from 1 to {}, not {}.", kMaxVariables, dim));
  }
  if (!(to - from >= kShortestSide && to - from <= kLargestValue)) {
    throw UsageError(message("--to ({}) must be above --from ({}), by {} to {}.", to, from,
                             kShortestSide, kLargestValue));
  }
  names_ = variable_names(options);
}

double Target::operator()(Point x) const {
  const double value = g_(x);
  if (std::abs(value) <= kLargestValue) return value;
  throw UsageError(message(
      "The function is {} at {}, and must be a number of size at most {}. Change it, "
      "or choose another range with --from and --to.",
      std::isnan(value) ? "undefined" : fmt::format("{:.4g}", value), describe(x), kLargestValue));
}

Tensor Target::values(const Tensor& x) const {
  const Tensor points = x.contiguous();
  Tensor y = at::empty({x.size(0), 1}, at::kDouble);
  const double* point = points.data_ptr<double>();
  for (double& value : std::span(y.data_ptr<double>(), y.numel())) {
    value = (*this)(Point(point, dim));
    point += dim;
  }
  return y;
}

double Target::at(double share) const {
  return share >= 1 ? to : std::clamp(from + (to - from) * share, from, to);
}

Tensor Target::sample(std::int64_t count, double margin) const {
  Random random(count);
  Tensor x = at::empty({count, dim}, at::kDouble);
  for (double& value : std::span(x.data_ptr<double>(), x.numel())) {
    value = at(random.uniform(-margin, 1 + margin));
  }
  return x;
}

std::string Target::describe(Point x) const {
  if (dim == 1) return fmt::format("{} = {}", names_[0], x[0]);
  return fmt::format("({})", fmt::join(x, ", "));
}

Schema Target::schema() const {
  Schema schema{.targets = {{"y"}}};
  for (const std::string& name : names_) schema.inputs.push_back({{name}, {}, 0, {}, from, to});
  return schema;
}

Promise::Promise(const Target& target, const ConstructOptions& options)
    : rho(options.lipschitz), epsilon(options.epsilon), target_(target) {
  if (!(rho >= 0 && std::isfinite(rho))) {
    throw UsageError(message("State the function's steepest slope, or more, with --lipschitz."));
  }
  if (!(epsilon > 0 && std::isfinite(epsilon))) {
    throw UsageError(message("State the error to promise, above 0, with --epsilon."));
  }
}

double Promise::noise() const {
  const double farthest = std::max(std::abs(target_.from), std::abs(target_.to));
  // The last term is for an expression that cancels digits on the way to its value.
  return 4 * std::numeric_limits<double>::epsilon() * (largest_ + rho * farthest) + 1e-9 * epsilon;
}

void Promise::see(Target::Point a, double at_a, Target::Point b, double at_b) {
  largest_ = std::max({largest_, std::abs(at_a), std::abs(at_b)});
  const double rise = std::abs(at_b - at_a) - noise(), run = distance_between(a, b);
  if (rise <= steepest_ * run) return;
  steepest_ = rise / run;
  a_.assign(a.begin(), a.end());
  b_.assign(b.begin(), b.end());
}

// From each point, a step along each axis and then one up the gradient that those give: in several
// dimensions, no fixed direction need be near the steepest.
void Promise::probe() {
  const int dim = target_.dim;
  const Tensor points = target_.sample(4096, 0.02);
  std::vector<double> other, gradient(dim);
  const std::vector<double> origin(dim);
  for (int i = 0; i < points.size(0); ++i) {
    const Target::Point x(points.data_ptr<double>() + i * dim, dim);
    const double value = target_(x), step = std::ldexp(target_.to - target_.from, -1 - i % 16);
    for (int axis = 0; axis < dim; ++axis) {
      other.assign(x.begin(), x.end());
      const double sign = x[axis] + step <= target_.to ? 1 : -1;
      other[axis] = std::max(x[axis] + sign * step, target_.from);
      const double there = target_(other);
      see(x, value, other, there);
      gradient[axis] = sign * (there - value);
    }
    const double length = distance_between(gradient, origin);
    if (length == 0) continue;
    for (int axis = 0; axis < dim; ++axis) {
      other[axis] = std::clamp(x[axis] + step * gradient[axis] / length, target_.from, target_.to);
    }
    see(x, value, other, target_(other));
  }
  check_slopes();
}

void Promise::check_slopes() {
  // Halving the steepest pair closes in on a jump, and sharpens the figure for anything else.
  for (int i = 0; i < 12 && !a_.empty(); ++i) {
    const std::vector<double> a = a_, b = b_;
    std::vector<double> middle(a.size());
    std::ranges::transform(a, b, middle.begin(),
                           [](double p, double q) { return std::midpoint(p, q); });
    const double value = target_(middle);
    see(a, target_(a), middle, value);
    see(middle, value, b, target_(b));
  }
  if (steepest_ <= rho) return;
  throw UsageError(
      message("The function has a slope of {:.8g} between {} and {}, so its Lipschitz constant "
              "is not {}. Pass --lipschitz {:.3g} or more; a function that jumps has none.",
              steepest_, target_.describe(a_), target_.describe(b_), rho, rounded_up(steepest_)));
}

double Promise::rounding(double share) const {
  if (noise() <= share * epsilon) return noise();
  throw UsageError(
      message("Rounding to float64 alone may move this function by {:.3g}, too much to promise "
              "{}. Pass --epsilon {:.3g} or more, or shift the variables and values toward 0.",
              noise(), epsilon, rounded_up(1.001 * noise() / share)));
}

void Promise::check_error(double error) const {
  if (error <= epsilon) return;
  throw UsageError(
      message("The error is {:.8g}, above the {} to be promised, so the function is somewhere "
              "steeper than {}. Pass a larger --lipschitz.",
              error, epsilon, rho));
}

Model constructed_model(const Target& target, const ModulePtr& network) {
  Model model{target.schema(), chain({}), std::dynamic_pointer_cast<ArchitopeModule>(network)};
  if (!model.network) {
    model.network =
        std::make_shared<ArchitopeModule>(box_partition({}, {}), network, std::vector<ModulePtr>());
  }
  model.network->eval();
  return model;
}

void write_record(Construction& built, const ConstructOptions& options, Json figures,
                  const std::vector<std::string>& remarks) {
  figures.update({{"units", built.units},
                  {"bound", built.bound ? Json(*built.bound) : Json()},
                  {"error", built.error}});
  if (!options.function.empty()) figures["function"] = options.function;
  built.model.record = {
      .made_by = Record::Maker::construct, .remarks = remarks, .construction = figures};
}

}  // namespace architope
