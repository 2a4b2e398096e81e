#pragma once

#include <algorithm>
#include <cmath>

#include "architope/training.h"

namespace architope {

/// The loss of one output, for every kind but `mixture`. `error` is prediction minus target.
inline double loss_value(const Loss& loss, double error) {
  const double size = std::abs(error), p = loss.parameter;
  switch (loss.kind) {
    case Loss::Kind::mse:
      return error * error;
    case Loss::Kind::huber:
      return size < p ? error * error / (2 * p) : size - p / 2;
    case Loss::Kind::quantile:
      return size * (error > 0 ? 1 - p : p);
    default:
      return size;
  }
}

inline constexpr float kMixtureFloor = 1e-12F;

/// Replaces `rows` x `outputs` predictions by the derivative of each row's loss.
inline void loss_slopes(const Loss& loss, const float* targets, int rows, int outputs, float* out) {
  const auto p = static_cast<float>(loss.parameter);
  const auto each = [&](auto slope) {
    const float share = 1.0F / static_cast<float>(outputs);
    for (int i = 0; i < rows * outputs; ++i) out[i] = share * slope(out[i] - targets[i]);
  };
  // Signs by arithmetic: a branch on the sign of an error is mispredicted every other row.
  const auto flag = [](bool condition) { return static_cast<float>(static_cast<int>(condition)); };
  switch (loss.kind) {
    case Loss::Kind::mae:
      return each([&](float e) { return std::copysign(flag(e != 0), e); });
    case Loss::Kind::mse:
      return each([](float e) { return 2 * e; });
    case Loss::Kind::huber:
      return each([&](float e) { return e / std::max(std::abs(e), p); });
    case Loss::Kind::quantile:
      return each([&](float e) { return std::copysign(0.5F, e) + 0.5F - p; });
    case Loss::Kind::mixture:
      for (int r = 0; r < rows; ++r, out += outputs, targets += outputs) {
        const float top = *std::max_element(out, out + outputs);
        float total = 0, likely = 0;
        for (int k = 0; k < outputs; ++k) {
          out[k] = std::exp(std::max(out[k] - top, -50.0F));
          total += out[k];
          likely += out[k] * (targets[k] + kMixtureFloor);
        }
        for (int k = 0; k < outputs; ++k) {
          out[k] = out[k] / total - out[k] * (targets[k] + kMixtureFloor) / likely;
        }
      }
  }
}

}  // namespace architope
