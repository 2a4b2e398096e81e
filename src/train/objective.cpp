#include "train/objective.h"

#include <fmt/format.h>

#include <charconv>
#include <numeric>

#include "kernels/loss.h"

namespace architope {

Loss parse_loss(const std::string& text) {
  if (text == "mae") return {Loss::Kind::mae};
  if (text == "mse") return {Loss::Kind::mse};
  if (text == "huber") return {Loss::Kind::huber, 0.5};
  const auto colon = std::min(text.find(':'), text.size());
  const char* end = text.data() + text.size();
  double p = 0;
  if (colon < text.size() && std::from_chars(text.data() + colon + 1, end, p).ptr == end) {
    if (text.starts_with("huber:") && p > 0 && p < 1e6) return {Loss::Kind::huber, p};
    if (text.starts_with("quantile:") && p > 0 && p < 1) return {Loss::Kind::quantile, p};
  }
  throw UsageError(fmt::format(
      R"(loss must be mae, mse, huber, huber:DELTA or quantile:Q with 0 < Q < 1, not "{}".)",
      text));
}

std::string loss_name(const Loss& loss) {
  const char* name =
      std::array{"mae", "mse", "huber", "quantile", "mixture"}[static_cast<int>(loss.kind)];
  return loss.parameter > 0 ? fmt::format("{}:{}", name, loss.parameter) : name;
}

Objective::Objective(const Loss& loss, const Dataset& data, const Rows& rows)
    : loss_(loss), data_(data) {
  const Tensor y = tamed(take_rows(data.y, rows));
  const Tensor deviations = at::where(y.amax(0) > y.amin(0), y.std(0, false), 1).clamp_min(1e-150);
  if (loss.kind == Loss::Kind::huber) loss_.parameter *= deviations[0].item<double>();
  factors_ = to_vector<double>(deviations[0] / deviations);
}

std::vector<double> Objective::losses(const Tensor& predicted, const Rows& rows) const {
  const auto guess = predicted.accessor<double, 2>(), truth = data_.y.accessor<double, 2>();
  const int targets = static_cast<int>(factors_.size());
  std::vector<double> values(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (int k = 0; k < targets; ++k) {
      values[i] += loss_value(loss_, (guess[i][k] - truth[rows[i]][k]) * factors_[k]);
    }
    values[i] *= data_.weight(rows[i]) / targets;
  }
  return values;
}

double Objective::mean(const Tensor& predicted, const Rows& rows) const {
  const std::vector<double> values = losses(predicted, rows);
  double mass = 0;
  for (const int row : rows) mass += data_.weight(row);
  const double mean = std::reduce(values.begin(), values.end()) / mass;
  return std::isnan(mean) ? INFINITY : mean;
}

bool gains_beyond_noise(std::span<const double> before, std::span<const double> after,
                        double margin) {
  double sum = 0, squares = 0;
  for (std::size_t i = 0; i < before.size(); ++i) {
    const double gain = before[i] - after[i];
    sum += gain;
    squares += gain * gain;
  }
  const auto n = static_cast<double>(before.size());
  return n > 1 && sum > margin * std::sqrt(std::max(0.0, squares - sum * sum / n) * n / (n - 1));
}

}  // namespace architope
