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

kernels::DenseShape shape_with_embedding(const Trainable& network) {
  kernels::DenseShape shape = shape_of(*network.dense);
  if (network.embedded) shape.embedding = network.embedded->embedding();
  return shape;
}

class FusedEngine final : public Engine {
 public:
  FusedEngine(const Trainable& network, const EngineSetup& setup, Precision precision)
      : network_(setup.network),
        arrays_(network.parameters),
        limits_(setup.limits),
        low_(pointers_to(limits_.low)),
        high_(pointers_to(limits_.high)),
        trainer_(kernels::make_dense_trainer(shape_with_embedding(network), kernel_loss(setup),
                                             precision)) {
    trainer_->load(Buffer::parameters, pointers_to(arrays_));
    if (setup.moments.empty()) return;
    const auto moments = pointers_to(setup.moments);
    trainer_->load(Buffer::first_moment, std::span(moments).first(moments.size() / 2));
    trainer_->load(Buffer::second_moment, std::span(moments).last(moments.size() / 2));
  }

  void step(const kernels::Batch& batch, const kernels::AdamStep& adam) override {
    trainer_->step(batch, adam);
    if (!low_.empty()) trainer_->clamp(low_, high_);
  }

  std::vector<Tensor> pause() override {
    trainer_->store(Buffer::parameters, pointers_to(arrays_));
    network_->eval();
    std::vector<Tensor> moments;
    for (const Buffer buffer : {Buffer::first_moment, Buffer::second_moment}) {
      std::vector<Tensor> arrays;
      arrays.reserve(arrays_.size());
      for (const Tensor& array : arrays_) arrays.push_back(at::empty_like(array));
      trainer_->store(buffer, pointers_to(arrays));
      moments.insert(moments.end(), arrays.begin(), arrays.end());
    }
    return moments;
  }

 private:
  using Buffer = kernels::DenseTrainer::Buffer;
  ModulePtr network_;
  std::vector<Tensor> arrays_;
  Limits limits_;
  std::vector<float*> low_, high_;
  std::unique_ptr<kernels::DenseTrainer> trainer_;
};

}  // namespace

Trainable::Trainable(const ModulePtr& network)
    : embedded(std::dynamic_pointer_cast<Embedded>(network)) {
  const ModulePtr& rest = embedded ? embedded->network() : network;
  dense = std::dynamic_pointer_cast<Dense>(rest);
  parameters = dense ? dense->arrays() : rest->parameters();
  if (embedded) parameters.push_back(embedded->table());
}

std::unique_ptr<Engine> make_engine(const Hardware& hardware, const EngineSetup& setup) {
  const Trainable network(setup.network);
  if (network.dense && hardware.engine == EngineKind::fused && hardware.device == Device::cpu) {
    return std::make_unique<FusedEngine>(network, setup, hardware.precision);
  }
  return make_libtorch_engine(hardware.device, setup);
}

}  // namespace architope
