#include "learn/engine.h"
#include "nn/dense.h"

namespace architope {
namespace {

kernels::Loss kernel_loss(const EngineSetup& setup) {
  return {setup.targets,
          [task = setup.loss, targets = setup.targets](const float* y, int rows, float* outputs) {
            task->slopes(y, rows, targets, outputs);
          }};
}

class FusedEngine final : public Engine {
 public:
  FusedEngine(std::shared_ptr<Dense> network, const EngineSetup& setup, Precision precision)
      : network_(std::move(network)),
        trainer_(kernels::make_dense_trainer(shape_of(*network_), kernel_loss(setup), precision)) {
    trainer_->load(Buffer::parameters, pointers_to(network_->arrays()));
    if (setup.moments.empty()) return;
    const auto moments = pointers_to(setup.moments);
    trainer_->load(Buffer::first_moment, std::span(moments).first(moments.size() / 2));
    trainer_->load(Buffer::second_moment, std::span(moments).last(moments.size() / 2));
  }

  void step(const kernels::Batch& batch, const kernels::AdamStep& adam) override {
    trainer_->step(batch, adam);
  }

  std::vector<Tensor> pause() override {
    trainer_->store(Buffer::parameters, pointers_to(network_->arrays()));
    network_->eval();
    std::vector<Tensor> moments;
    for (const Buffer buffer : {Buffer::first_moment, Buffer::second_moment}) {
      std::vector<Tensor> arrays;
      for (const Tensor& array : network_->arrays()) arrays.push_back(at::empty_like(array));
      trainer_->store(buffer, pointers_to(arrays));
      moments.insert(moments.end(), arrays.begin(), arrays.end());
    }
    return moments;
  }

 private:
  using Buffer = kernels::DenseTrainer::Buffer;
  std::shared_ptr<Dense> network_;
  std::unique_ptr<kernels::DenseTrainer> trainer_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(const Hardware& hardware, const EngineSetup& setup) {
  auto dense = std::dynamic_pointer_cast<Dense>(setup.network);
  if (dense && hardware.engine == EngineKind::fused && hardware.device == Device::cpu) {
    return std::make_unique<FusedEngine>(std::move(dense), setup, hardware.precision);
  }
  return make_libtorch_engine(hardware.device, setup);
}

}  // namespace architope
