#include "task/mixture.h"

namespace architope {
namespace {

struct MixtureTask final : Task {
  static constexpr float kFloor = 1e-12F;

  [[nodiscard]] std::string name() const override { return "mixture"; }

  [[nodiscard]] Tensor losses(const Tensor& scores, const Tensor& y) const override {
    return -(scores.log_softmax(1) + (y + kFloor).log()).logsumexp(1);
  }

  void slopes(const float* y, int rows, int targets, float* scores) const override {
    for (int r = 0; r < rows; ++r, scores += targets, y += targets) {
      const float top = *std::max_element(scores, scores + targets);
      float total = 0, likely = 0;
      for (int k = 0; k < targets; ++k) {
        scores[k] = std::exp(std::max(scores[k] - top, -50.0F));
        total += scores[k];
        likely += scores[k] * (y[k] + kFloor);
      }
      for (int k = 0; k < targets; ++k) {
        scores[k] = scores[k] / total - scores[k] * (y[k] + kFloor) / likely;
      }
    }
  }
};

}  // namespace

TaskPtr mixture_task() { return std::make_shared<MixtureTask>(); }

}  // namespace architope
