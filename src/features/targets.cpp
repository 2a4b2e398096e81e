#include "features/transforms.h"
#include "nn/fused.h"

namespace architope {
namespace {

struct Unscaler : Module {
  explicit Unscaler(State state) : Module("unscaler", std::move(state)) {}
  Tensor forward(const Tensor& x) override {
    const auto cell = [this](const float* row, std::int64_t k) {
      double y = row[k] * scale[k] + centre[k];
      if (power != 1) y = (power == 0 ? std::exp(y) : y * std::abs(y)) - shift[k];
      return std::min(std::max(y, low[k]), high[k]);
    };
    if (may_loop<float>(x, std::ssize(scale)))
      return map_cells<float, double>(x, scale.size(), cell);
    Tensor y = x.to(at::kDouble) * tensor("scale") + tensor("centre");
    if (power == 0) y = y.exp() - tensor("shift");
    if (power == 0.5) y = y * y.abs() - tensor("shift");
    return y.clamp(tensor("low"), tensor("high"));
  }
  [[nodiscard]] Tensor inverse(Tensor y) const {
    // New rows, as in `refit`, may lie below the domain that the first rows set.
    if (power == 0) y = (y + tensor("shift")).clamp_min(1e-300).log();
    if (power == 0.5) y = (y + tensor("shift")).clamp_min(0).sqrt();
    return ((y - tensor("centre")) / tensor("scale")).to(at::kFloat);
  }
  double power = settings().at("power");
  std::vector<double> scale = to_vector<double>(tensor("scale")), centre = by_target("centre"),
                      shift = by_target("shift"), low = by_target("low"), high = by_target("high");

 private:
  [[nodiscard]] std::vector<double> by_target(const char* name) const {
    return values_of<double>(tensor(name), scale.size());
  }
};

struct Floor : Module {
  explicit Floor(State state) : Module("floor", std::move(state)) {}
  Tensor forward(const Tensor& x) override { return at::maximum(x, tensor("low")); }
};

const bool kTargetModulesRegistered =
    register_kind<Unscaler>("unscaler") && register_kind<Floor>("floor");

}  // namespace

ModulePtr target_unscaler(const TargetScaling& scaling) {
  return std::make_shared<Unscaler>(State{{{"power", scaling.power}},
                                          {},
                                          {{"shift", scaling.shift},
                                           {"centre", scaling.centre},
                                           {"scale", scaling.scale},
                                           {"low", scaling.low},
                                           {"high", scaling.high}}});
}

Tensor scale_targets(const Module& unscaler, const Tensor& y) {
  return dynamic_cast<const Unscaler&>(unscaler).inverse(y);
}

ModulePtr floor_at_zero(const std::vector<bool>& never_negative) {
  std::vector<double> low;
  low.reserve(never_negative.size());
  for (const bool floored : never_negative) {
    low.push_back(floored ? 0 : std::numeric_limits<double>::lowest());
  }
  return std::make_shared<Floor>(State{.buffers = {{"low", to_tensor(low)}}});
}

}  // namespace architope
