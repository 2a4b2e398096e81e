#include "features/scalings.h"

#include <numbers>

#include "architope/nn.h"
#include "features/schema.h"

namespace architope {
namespace {

double inverse_or_zero(double spread) { return spread > 1e-300 ? 1 / spread : 0; }

ModulePtr fit_sphere(const std::vector<Scaling>& degrees, bool as_radians, const Tensor& x,
                     const Rows& rows) {
  std::vector<Scaling> to_angles = degrees;
  for (Scaling& scaling : to_angles) {
    scaling.centre = 0;
    scaling.factor = as_radians ? 1 : std::numbers::pi / 180;
  }
  const ModulePtr angles = scaler(to_angles, {.keep_double = true});
  const Tensor training_angles = forward_rows(*angles, x, rows);
  const ModulePtr map = sphere_log_map(training_angles);
  const Tensor tangent = forward_rows(*map, training_angles).contiguous();
  std::vector<Scaling> scalings(3);
  for (int j = 0; j < 3; ++j) {
    scalings[j] = standard_scaling(j, Distribution(column_at(tangent, j, all_rows(rows.size()))));
  }
  return chain({angles, map, scaler(scalings)});
}

}  // namespace

Scaling minmax_scaling(int column, const Distribution& values) {
  const double low = values.quantile(0);
  return {column, low, inverse_or_zero(values.quantile(1) - low), values.quantile(0.5)};
}

Scaling standard_scaling(int column, const Distribution& values) {
  return {column, values.mean(), inverse_or_zero(values.deviation()), values.quantile(0.5)};
}

Scaling coarse_scaling(int column, const Distribution& values) {
  const auto [mean, deviation] = coarsened(values.mean(), values.deviation());
  return {column, mean, inverse_or_zero(deviation), values.pooled(0.5)};
}

Scaling linear_scaling(int column, const Distribution& values) {
  Scaling scaling = coarse_scaling(column, values);
  const double slack = kStraightReach * (values.pooled(1) - values.pooled(0));
  scaling.low = values.pooled(0) - slack;
  scaling.high = values.pooled(1) + slack;
  return scaling;
}

bool has_logarithm(const Input& input, const Distribution& values) {
  return input.kind == ColumnKind::number && input.period == 0 && values.quantile(0) > 0;
}

Scaling log_scaling(int column, const Distribution& values) {
  std::vector<double> logs = values.sorted();
  for (double& value : logs) value = std::log(value);
  Scaling scaling = coarse_scaling(column, Distribution(logs));
  scaling.fill = values.pooled(0.5);
  scaling.low = values.pooled(0) / 1000;
  scaling.log = true;
  return scaling;
}

Scaling robust_scaling(int column, const Input& input, const Distribution& values) {
  const double low = values.pooled(0), high = values.pooled(1);
  const bool bounded = input.kind == ColumnKind::date || input.role != Input::Role::plain;
  const double slack = bounded ? 0 : (high - low) / 2;
  Scaling scaling{column, 0, 1, values.pooled(0.5), low - slack, high + slack};
  if (!bounded && input.period == 0 && values.quantile(0) >= 0 && values.skewness() > 1 &&
      values.counts().size() > 10) {
    // The shift keeps zeros, and stray values near zero, close to the smallest ordinary ones.
    const auto positive = std::ranges::upper_bound(values.sorted(), 0.0);
    const double zeros = 1.0 * (positive - values.sorted().begin()) / values.sorted().size();
    const double small = values.pooled(zeros + (1 - zeros) / 20);
    scaling.log = true;
    scaling.shift = low < small / 4 ? small : 0;
    scaling.low = low / 2;
  }
  const auto at = [&](double level) {
    return scaling.log ? std::log(values.pooled(level) + scaling.shift) : values.pooled(level);
  };
  // The quartiles of a column that is nearly constant say nothing of its other values. Its
  // outermost ones may be wild, though, and must not squeeze all the rest into a point.
  const double most = at(0.95) - at(0.05), wide = (at(0.99) - at(0.01)) / 6;
  const double spread =
      std::max((at(0.75) - at(0.25)) / 1.35, most > 0 ? std::min(wide, most) : wide);
  scaling.centre = at(0.5);
  scaling.factor = inverse_or_zero(spread > 0 ? spread : (at(1) - at(0)) / 4);
  if (values.counts().size() == 2) scaling.factor = inverse_or_zero(at(1) - at(0));
  return scaling;
}

ModulePtr fit_stated_features(const std::vector<FeatureBlock>& blocks, const Dataset& data,
                              const Rows& rows) {
  std::vector<ModulePtr> members;
  for (const FeatureBlock& block : blocks) {
    std::vector<Scaling> scalings;
    for (const std::string& name : block.columns) {
      const int column = input_index(data.inputs, name);
      if (data.inputs[column].kind == ColumnKind::category) {
        throw DataError(fmt::format(R"(Column "{}" holds text, and {} features need numbers.)",
                                    name, block.kind));
      }
      if (block.kind == "sphere" && data.inputs[column].direction != 0) {
        throw UsageError(fmt::format(
            R"(Column "{}" has a direction, which sphere features cannot keep.)", name));
      }
      const Distribution values(column_at(data.x, column, rows));
      scalings.push_back(
          (block.kind == "minmax" ? minmax_scaling : standard_scaling)(column, values));
    }
    members.push_back(block.kind == "sphere"
                          ? fit_sphere(scalings, block.degrees_as_radians, data.x, rows)
                          : scaler(scalings));
  }
  return concatenate(std::move(members));
}

}  // namespace architope
