#include "features/dataset.h"

#include <numeric>

namespace architope {

Tensor tamed(const Tensor& y) {
  const std::int64_t rows = y.size(0), tail = rows / 20;
  const Tensor low = std::get<0>(y.kthvalue(tail + 1, 0)),
               high = std::get<0>(y.kthvalue(rows - tail, 0));
  const Tensor reach = at::where(high > low, 5 * (high - low), INFINITY);
  return y.clamp(low - reach, high + reach);
}

std::pair<double, double> coarsened(double mean, double deviation) {
  if (!(deviation > 1e-300 && std::isfinite(deviation))) return {mean, deviation};
  const double unit = std::ldexp(1.0, std::ilogb(deviation) - 4);
  return {std::round(mean / unit) * unit, std::round(deviation / unit) * unit};
}

Distribution::Distribution(std::vector<double> values)
    : sorted_(std::move(values)),
      has_missing_(std::erase_if(sorted_, [](double value) { return std::isnan(value); }) > 0) {
  std::ranges::sort(sorted_);
}

double Distribution::quantile(double level) const {
  if (sorted_.empty()) return 0;
  return sorted_[std::lround(level * static_cast<double>(sorted_.size() - 1))];
}

double Distribution::pooled(double level) const {
  const auto size = std::ssize(sorted_), count = std::min<std::int64_t>(kPooledRows, size);
  if (size == 0) return 0;
  const auto first =
      std::clamp<std::int64_t>(std::lround(level * (size - 1)) - count / 2, 0, size - count);
  const double middle = sorted_[first + count / 2];
  double shift = 0;  // From the middle, so that equal values give just that value.
  for (const double value : std::span(sorted_).subspan(first, count))
    shift += (value - middle) / count;
  return middle + shift;
}

double Distribution::mean() const {
  // Summed about the median, so that values near 1e12 keep their small differences.
  const double origin = quantile(0.5);
  double sum = 0;
  for (const double value : sorted_) sum += value - origin;
  return origin + sum / std::max<double>(1, sorted_.size());
}

double Distribution::moment(int order) const {
  const double centre = mean();
  double sum = 0;
  for (const double value : sorted_) {
    const double gap = value - centre;
    sum += gap * gap * (order == 3 ? gap : 1);
  }
  return sum / std::max<double>(1, sorted_.size());
}

double Distribution::deviation() const { return std::sqrt(moment(2)); }

double Distribution::skewness() const {
  const double spread = deviation();
  return spread > 0 ? moment(3) / (spread * spread * spread) : 0;
}

std::vector<std::pair<double, std::int64_t>> Distribution::counts() const {
  std::vector<std::pair<double, std::int64_t>> runs;
  for (const double value : sorted_) {
    if (runs.empty() || runs.back().first != value) runs.emplace_back(value, 0);
    ++runs.back().second;
  }
  return runs;
}

}  // namespace architope
