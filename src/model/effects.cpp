#include "model/effects.h"

#include "features/dataset.h"
#include "features/schema.h"
#include "model/predictor.h"

namespace architope {
namespace {

constexpr std::size_t kMostCurves = 6, kFewestCurveRows = 20, kCurveRows = 48, kCurvePoints = 12;

std::vector<double> usual_values(const Input& input, const Distribution& values) {
  auto counts = values.counts();
  std::vector<double> points;
  if (input.kind == ColumnKind::category || counts.size() <= kCurvePoints) {
    std::ranges::stable_sort(counts, std::greater(), [](const auto& own) { return own.second; });
    for (const auto& [value, count] : counts) {
      const bool unseen = input.kind == ColumnKind::category && value < 0;
      if (points.size() < kCurvePoints && count >= kPooledRows && !unseen) points.push_back(value);
    }
  } else {
    for (std::size_t i = 0; i < kCurvePoints; ++i)
      points.push_back(values.pooled((static_cast<double>(i) + 0.5) / kCurvePoints));
  }
  std::ranges::sort(points);
  points.erase(std::ranges::unique(points).begin(), points.end());
  return points;
}

/// Without text, which has no order to draw along.
std::vector<int> leading_columns(const Model& model) {
  const auto& inputs = model.schema.inputs;
  const auto rise = [&](int j) {
    const auto found = model.record.importance.find(inputs[j].name);
    return found == model.record.importance.end() ? 0 : found->second;
  };
  std::vector<int> columns = indices(std::ssize(inputs));
  std::ranges::stable_sort(columns, std::greater(), rise);
  const double least = rise(columns[0]) / 100;
  std::erase_if(columns, [&](int j) { return rise(j) <= std::max(least, 0.0); });
  columns.resize(std::min(columns.size(), kMostCurves));
  return columns;
}

}  // namespace

std::vector<Record::Effect> effects_of(const Model& model, const Tensor& x, int threads) {
  const Tensor part = model.predict(x, 0, threads).part;
  const auto names = model.part_names();
  auto parts = to_vector<int>(at::bincount(part).argsort(true, 0, true));
  parts.resize(std::min(parts.size(), kMostCurves));
  // Of classes, the curve is the probability of the last.
  const std::int64_t output = model.task->classes().empty() ? 0 : -1;
  std::vector<Record::Effect> effects;
  for (const int j : leading_columns(model)) {
    for (const int i : parts) {
      const Rows rows = to_vector<int>(part.eq(i).nonzero());
      const auto values = usual_values(model.schema.inputs[j], Distribution(column_at(x, j, rows)));
      if (rows.size() < kFewestCurveRows || values.size() < 2) continue;
      const Tensor altered =
          take_rows(x, sample_rows(rows, kCurveRows, 0)).repeat({std::ssize(values), 1, 1});
      altered.select(2, j).copy_(to_tensor(values).unsqueeze(1));
      const Prediction prediction = model.predict(altered.flatten(0, 1), 0, threads);
      const Tensor outputs =
          linked(model, prediction).select(1, output).view({std::ssize(values), -1});
      effects.push_back(
          {model.schema.inputs[j].name, names[i], values, to_vector<double>(outputs.mean(1))});
    }
  }
  return effects;
}

}  // namespace architope
