#include "architope/metrics.h"

#include "nn/archive.h"
#include "nn/tensors.h"

namespace architope {
namespace {

const std::map<std::string, double Metrics::*> kSharedFigures = {
    {"mae", &Metrics::mae},   {"mape", &Metrics::mape}, {"mse", &Metrics::mse},
    {"rmse", &Metrics::rmse}, {"r2", &Metrics::r2},     {"bias", &Metrics::bias}};

}  // namespace

double Metrics::named(const std::string& name) const {
  if (kSharedFigures.contains(name)) return this->*kSharedFigures.at(name);
  return own.contains(name) ? own.at(name) : NAN;
}

Metrics measure(const Tensor& predicted, const Tensor& actual, const std::vector<float>& weights) {
  const Tensor error = predicted - actual, nonzero = actual.ne(0);
  const Tensor weight = weights.empty()
                            ? at::ones_like(actual)
                            : to_tensor(weights).to(at::kDouble).unsqueeze(1).expand_as(actual);
  const auto mean = [](const Tensor& values, const Tensor& by) {
    return ((values * by).sum() / by.sum()).item<double>();
  };
  Metrics metrics{.mae = mean(error.abs(), weight), .mse = mean(error.square(), weight)};
  metrics.rmse = std::sqrt(metrics.mse);
  const double variance =
      mean((actual - (actual * weight).sum(0) / weight.sum(0)).square(), weight);
  metrics.r2 = variance > 0 ? 1 - metrics.mse / variance : NAN;
  metrics.mape = 100 * mean(at::where(nonzero, (error / actual).abs(), 0.0), weight * nonzero);
  metrics.bias = mean(error, weight);
  metrics.rows = actual.size(0);
  metrics.zero_targets = actual.numel() - nonzero.sum().item<std::int64_t>();
  return metrics;
}

void to_json(Json& json, const Metrics& metrics) {
  json = metrics.own;
  json.update({{"rows", metrics.rows}, {"zero_targets", metrics.zero_targets}});
  for (const auto& [name, figure] : kSharedFigures) json[name] = metrics.*figure;
  if (!metrics.confusion.empty()) json["confusion"] = metrics.confusion;
}

void from_json(const Json& json, Metrics& metrics) {
  metrics.rows = count_at(json, "rows");
  metrics.zero_targets = count_at(json, "zero_targets");
  metrics.confusion = json.value("confusion", metrics.confusion);
  for (const auto& [key, value] : json.items()) {
    if (key == "rows" || key == "zero_targets" || key == "confusion") continue;
    // JSON has null for a number that is not finite.
    (kSharedFigures.contains(key) ? metrics.*kSharedFigures.at(key) : metrics.own[key]) =
        value.is_null() ? NAN : value.get<double>();
  }
}

Norms measure_norms(const Tensor& predicted, const Tensor& actual, const Tensor& part, int parts,
                    double p) {
  const Tensor size = (predicted - actual).square().sum(1).pow(p / 2);
  const Tensor integrals = at::bincount(part, size, parts) / actual.size(0);
  Norms norms;
  double weight = 1;
  for (const double e : to_vector<double>(integrals)) {
    weight /= 2;
    norms.composite = std::max(norms.composite, std::pow(e, 1 / p));
    norms.local += weight * e / (1 + e);
  }
  return norms;
}

}  // namespace architope
