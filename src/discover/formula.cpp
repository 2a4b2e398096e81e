#include "discover/formula.h"

#include <fmt/ranges.h>

#include <numeric>

#include "architope/nn.h"
#include "architope/options.h"
#include "base/text.h"

namespace architope {
namespace {

double with_digits(double value, int digits) {
  return to_number(fmt::format("{:.{}g}", value, digits)).value_or(value);
}

/// The cheapest place to cut some values, with the rows above it on side `upper`.
struct Threshold {
  Threshold(const Tensor& values, const Stakes& stakes, int upper) {
    const auto [sorted, order] = values.sort(true, 0, false);
    const Tensor costs = stakes.costs.index_select(0, order), if_above = costs.select(1, upper);
    const Tensor totals =
        ((costs.select(1, 1 - upper) - if_above).cumsum(0) + if_above.sum()).slice(0, 0, -1);
    const auto place = totals.masked_fill(sorted.diff().eq(0), INFINITY).argmin().item<int>();
    cost = totals[place].item<double>();
    low = sorted[place].item<double>();
    high = sorted[place + 1].item<double>();
  }
  double cost = 0, low = 0, high = 0;
};

std::string product_text(const std::vector<double>& powers, const Names& names) {
  std::string above, below;
  for (std::size_t j = 0; j < powers.size(); ++j) {
    if (powers[j] == 0) continue;
    const double size = std::abs(powers[j]);
    const std::string factor = size == 1 ? names[j] : fmt::format("{}^{}", names[j], size);
    if (powers[j] > 0) above += (above.empty() ? "" : " * ") + factor;
    if (powers[j] < 0) below += " / " + factor;
  }
  return (above.empty() ? "1" : above) + below;
}

std::string sum_text(const std::vector<double>& weights, const Names& names) {
  std::string text;
  for (std::size_t j = 0; j < weights.size(); ++j) {
    if (weights[j] == 0) continue;
    const double size = std::abs(weights[j]);
    text += weights[j] < 0 ? (text.empty() ? "-" : " - ") : (text.empty() ? "" : " + ");
    text += size == 1 ? names[j] : fmt::format("{} * {}", size, names[j]);
  }
  return text;
}

}  // namespace

double round_between(double low, double high) {
  for (int digits = 1; digits < 17; ++digits) {
    const double rounded = with_digits(std::midpoint(low, high), digits);
    if (rounded > low && rounded <= high) return rounded;
  }
  return high;
}

Formula as_formula(MarginModel model, const std::vector<Scaling>& scalings, const Dataset& data,
                   const Rows& rows, const Stakes& stakes) {
  Names names;
  std::vector<double> factors, centres;
  std::vector<Scaling> unscaled = scalings;
  for (Scaling& scaling : unscaled) {
    names.push_back(data.inputs[scaling.column].name);
    factors.push_back(std::exchange(scaling.factor, 1));
    centres.push_back(std::exchange(scaling.centre, 0));
  }
  const Tensor x = forward_rows(*scaler(unscaled, {.keep_double = true}), data.x, rows);
  const Tensor slopes = model.output.diff(1, 1).slice(0, 0, -1).squeeze(1) * to_tensor(factors);
  // The largest weight becomes 1, with the sign that most of the others have.
  const int upper = slopes.sign().sum().item<double>() < 0 ? 0 : 1;
  const double unit = std::max(slopes.abs().max().item<double>(), 1e-300) * (upper == 1 ? 1 : -1);
  std::vector<double> weights = to_vector<double>(slopes / unit);
  for (double& weight : weights) weight = with_digits(weight, 4);
  const auto cut_by = [&](const std::vector<double>& own) {
    return Threshold(x.mv(to_tensor(own)), stakes, upper);
  };
  double scale = 1;
  for (const double limit = cut_by(weights).cost + 1; const int times : {1, 2, 3, 4, 5}) {
    const auto whole = to_vector<double>((slopes / unit * times).round());
    if (cut_by(whole).cost > limit) continue;
    weights = whole;
    scale = times;
    break;
  }
  const bool logs = scalings[0].log;
  const Threshold cut = cut_by(weights);
  const double shown = logs ? round_between(std::exp(cut.low), std::exp(cut.high))
                            : round_between(cut.low, cut.high);
  const Tensor exact = to_tensor(weights);
  const Tensor bias = exact.dot(to_tensor(centres)) - (logs ? std::log(shown) : shown);
  model.output = at::zeros_like(model.output);
  model.output.select(1, upper).copy_(
      at::cat({(exact / to_tensor(factors)).nan_to_num(0, 0, 0), bias.unsqueeze(0)}) *
      (std::abs(unit) / scale));
  const std::string text = logs ? product_text(weights, names) : sum_text(weights, names);
  Formula formula{chain({scaler(scalings), model.module()}), Names(2)};
  formula.rules[upper] = fmt::format("{} > {}", text, shown);
  formula.rules[1 - upper] = fmt::format("{} < {}", text, shown);
  return formula;
}

}  // namespace architope
