#include <ATen/CPUGeneratorImpl.h>
#include <fmt/format.h>

#include <mutex>

#include "architope/error.h"
#include "architope/nn.h"
#include "base/message.h"
#include "learn/engine.h"

namespace architope {
namespace {

void adam_step(const kernels::AdamStep& adam, const Tensor& gradient, const Tensor& w,
               const Tensor& m, const Tensor& v) {
  m.lerp_(gradient, 1 - adam.beta1);
  v.mul_(adam.beta2).addcmul_(gradient, gradient, 1 - adam.beta2);
  if (w.dim() > 1 && adam.shrink != 1) w.mul_(adam.shrink);
  w.addcdiv_(m, v.sqrt().add_(adam.epsilon), -adam.size);
}

class LibtorchEngine final : public Engine {
 public:
  LibtorchEngine(Device device, const EngineSetup& setup)
      : setup_(setup),
        device_(device == Device::cuda ? at::kCUDA : at::kCPU),
        network_(setup.network),
        parameters_(network_.parameters) {
    for (std::size_t i = 0; i < 2 * parameters_.size(); ++i) {
      const Tensor zeros = at::zeros_like(parameters_[i % parameters_.size()]);
      moments_.push_back((setup.moments.empty() ? zeros : setup.moments[i].clone()).to(device_));
    }
  }

  void step(const kernels::Batch& batch, const kernels::AdamStep& adam) override {
    const at::AutoGradMode gradients(true);
    if (!running_) {
      setup_.network->to(device_);
      setup_.network->train();
      running_ = true;
    }
    const Tensor out = forward(gather(batch.x, setup_.inputs, batch), batch.dropout_seed);
    Tensor losses = setup_.loss->losses(out, gather(batch.y, setup_.targets, batch));
    if (batch.weights != nullptr) losses = losses * gather(batch.weights, 1, batch).squeeze(1);
    for (Tensor& parameter : parameters_) parameter.mutable_grad().reset();
    losses.mean().backward();

    const at::NoGradGuard no_gradient;
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      const Tensor &w = parameters_[i], &m = moments_[i], &v = moments_[parameters_.size() + i];
      if (!w.grad().defined()) continue;
      if (!network_.embedded || i + 1 < parameters_.size()) {
        adam_step(adam, w.grad(), w, m, v);
        continue;
      }
      // Rows of a table that the batch did not read stay as they are.
      const Tensor read = w.grad().ne(0).any(1).nonzero().squeeze(1);
      const std::array rows = {w.index_select(0, read), m.index_select(0, read),
                               v.index_select(0, read)};
      adam_step(adam, w.grad().index_select(0, read), rows[0], rows[1], rows[2]);
      for (int k = 0; const Tensor& whole : {w, m, v}) whole.index_copy_(0, read, rows[k++]);
    }
    const auto& [low, high] = setup_.limits;
    for (std::size_t i = 0; i < low.size(); ++i)
      parameters_[i].clamp_(low[i].to(device_), high[i].to(device_));
  }

  std::vector<Tensor> pause() override {
    setup_.network->to(at::kCPU);
    setup_.network->eval();
    running_ = false;
    std::vector<Tensor> moments;
    moments.reserve(moments_.size());
    for (const Tensor& moment : moments_) moments.push_back(moment.cpu().clone());
    return moments;
  }

 private:
  Tensor gather(const float* from, std::int64_t width, const kernels::Batch& batch) const {
    const Tensor rows = at::empty({std::ssize(batch.rows), width}, at::kFloat);
    float* to = rows.data_ptr<float>();
    for (const auto row : batch.rows) to = std::copy_n(from + row * width, width, to);
    return rows.to(device_);
  }

  /// A module that draws from the global generator, as torch's dropout does, has it to itself.
  Tensor forward(const Tensor& x, std::uint64_t seed) {
    if (network_.dense) network_.dense->seed_dropout(seed);
    if (network_.dense || !draws_) return setup_.network->forward(x);
    Tensor out;
    draws_ = with_global_seed(seed, [&] { out = setup_.network->forward(x); });
    return out;
  }

  EngineSetup setup_;
  at::Device device_;
  Trainable network_;
  std::vector<Tensor> parameters_, moments_;
  bool running_ = false, draws_ = true;
};

}  // namespace

std::unique_ptr<Engine> make_libtorch_engine(Device device, const EngineSetup& setup) {
  return std::make_unique<LibtorchEngine>(device, setup);
}

void check_device(Device device) {
  if (device == Device::cpu || at::detail::getCUDAHooks().hasCUDA()) return;
  throw UsageError(
      message("--device {} needs a GPU and a CUDA build of LibTorch, and one of them "
              "is absent. Leave the option out to train on the CPU.",
              "cuda"));
}

bool with_global_seed(std::uint64_t seed, const std::function<void()>& body) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  at::Generator generator = at::detail::getDefaultCPUGenerator();
  const Tensor callers = generator.get_state();
  generator.set_current_seed(seed);
  const Tensor seeded = generator.get_state();
  body();
  const bool drew = !generator.get_state().equal(seeded);
  generator.set_state(callers);
  return drew;
}

}  // namespace architope
