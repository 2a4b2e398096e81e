#include "discover/border_features.h"

#include "architope/nn.h"
#include "features/scalings.h"

namespace architope {

std::vector<Scaling> border_scalings(const Dataset& data, const std::vector<int>& columns,
                                     const Rows& rows, bool logs) {
  std::vector<Scaling> scalings;
  for (const int j : columns) {
    if (data.inputs[j].kind == ColumnKind::category) continue;
    const Distribution values(column_at(data.x, j, rows));
    if (!logs) scalings.push_back(coarse_scaling(j, values));
    if (logs && has_logarithm(data.inputs[j], values)) scalings.push_back(log_scaling(j, values));
  }
  return scalings;
}

ModulePtr curve_features(const Dataset& data, const std::vector<int>& columns, const Rows& rows) {
  constexpr std::size_t kMostValues = 12;
  std::vector<Scaling> scalings = border_scalings(data, columns, rows, false);
  std::ranges::copy(border_scalings(data, columns, rows, true), std::back_inserter(scalings));
  std::vector<int> missing, flagged;
  std::vector<double> flagged_values;
  for (const int j : columns) {
    const Distribution values(column_at(data.x, j, rows));
    if (values.has_missing()) missing.push_back(j);
    const auto counts = values.counts();
    const bool few = counts.size() > 2 && counts.size() <= kMostValues;
    if (!few && data.inputs[j].kind != ColumnKind::category) continue;
    for (const auto& [value, count] : counts) {
      if (count < kPooledRows) continue;
      flagged.push_back(j);
      flagged_values.push_back(value);
    }
  }
  std::vector<ModulePtr> members;
  if (!missing.empty()) members.push_back(missing_flags(missing));
  if (!flagged.empty()) members.push_back(indicators(flagged, flagged_values, 1));
  if (members.empty() && scalings.empty()) scalings.push_back({.factor = 0});
  if (!scalings.empty()) members.push_back(scaler(scalings));
  return concatenate(std::move(members));
}

}  // namespace architope
