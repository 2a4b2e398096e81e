#include "report/statistics.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

namespace architope::report_detail {
namespace {

constexpr int resample_count = 1000;
constexpr std::size_t fewest_rows_to_resample = 10;

/// Sums over random groups of rows are as independent as the rows, so resampling the groups gives
/// the same interval at a cost that does not grow with the table.
constexpr std::size_t most_groups = 1000;

ErrorSums row_error(const Truth& truth, std::size_t row, const Predicted& predicted) {
  const double actual = truth.actual[row], error = std::abs(predicted.values[row] - actual);
  if (!std::isfinite(error)) return {};
  const double weight = truth.weights.empty() ? 1 : truth.weights[row], size = weight * error;
  const double own = predicted.losses.empty() ? 0 : weight * predicted.losses[row];
  if (actual == 0) return {1, weight, size, size * error, own};
  return {1, weight, size, size * error, own, weight, size / std::abs(actual)};
}

struct PairedSums {
  ErrorSums baseline, model;

  PairedSums& operator+=(const PairedSums& other) {
    baseline += other.baseline;
    model += other.model;
    return *this;
  }
};

Gain gain_in(double (ErrorSums::*metric)() const, const PairedSums& total,
             std::span<const PairedSums> resamples) {
  const auto gain = [&](const PairedSums& sums) {
    return relative_gain((sums.baseline.*metric)(), (sums.model.*metric)());
  };
  std::vector<double> gains;
  for (const PairedSums& sums : resamples) {
    if (const double value = gain(sums); !std::isnan(value)) gains.push_back(value);
  }
  if (gains.empty()) return {gain(total)};
  std::ranges::sort(gains);
  const std::size_t tail = gains.size() / 40;
  return {gain(total), gains[tail], gains[gains.size() - 1 - tail]};
}

}  // namespace

std::vector<std::size_t> all_rows(std::size_t count) {
  std::vector<std::size_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

ErrorSums& ErrorSums::operator+=(const ErrorSums& other) {
  rows += other.rows;
  absolute += other.absolute;
  squared += other.squared;
  mass += other.mass;
  own += other.own;
  nonzero_mass += other.nonzero_mass;
  relative += other.relative;
  return *this;
}

ErrorSums error_sums(const Truth& truth, const Predicted& predicted, Rows rows) {
  ErrorSums sums;
  for (const std::size_t row : rows) sums += row_error(truth, row, predicted);
  return sums;
}

double relative_gain(double baseline_error, double error) {
  return error == baseline_error ? 0 : 1 - error / baseline_error;
}

Gains paired_gains(const Truth& truth, const Predicted& baseline, const Predicted& predicted,
                   Rows rows) {
  // The engine's output is the same in every standard library; that of a distribution is not.
  std::mt19937_64 random(rows.size());
  PairedSums total;
  std::vector<PairedSums> groups;
  for (const std::size_t row : rows) {
    const PairedSums pair{row_error(truth, row, baseline), row_error(truth, row, predicted)};
    if (pair.baseline.rows == 0 || pair.model.rows == 0) continue;
    total += pair;
    if (groups.size() < most_groups) {
      groups.push_back(pair);
    } else {
      groups[random() % most_groups] += pair;
    }
  }
  std::vector<PairedSums> resamples(groups.size() < fewest_rows_to_resample ? 0 : resample_count);
  for (PairedSums& sums : resamples) {
    for (std::size_t i = 0; i < groups.size(); ++i) sums += groups[random() % groups.size()];
  }
  return {gain_in(&ErrorSums::mae, total, resamples), gain_in(&ErrorSums::mape, total, resamples),
          gain_in(&ErrorSums::rmse, total, resamples), gain_in(&ErrorSums::loss, total, resamples)};
}

Spread spread_of(std::span<const double> values) {
  const double count = values.size();
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / (count - 1))};
}

bool lower_across_seeds(std::span<const double> lower, std::span<const double> higher) {
  // Student's t for 2, 3, ... seeds. The last entry serves for more, erring towards "noise".
  constexpr std::array critical{12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26};
  std::vector<double> gaps(std::min(lower.size(), higher.size()));
  if (gaps.size() < 2) return false;
  for (std::size_t i = 0; i < gaps.size(); ++i) gaps[i] = higher[i] - lower[i];
  const auto [mean, deviation] = spread_of(gaps);
  const double t = critical[std::min(gaps.size() - 2, critical.size() - 1)];
  return mean > t * deviation / std::sqrt(gaps.size());
}

}  // namespace architope::report_detail
