#include "architope/nn.h"
#include "bench.h"
#include "learn/trainer.h"

namespace architope::bench {
namespace {

struct AsFloats : Module {
  AsFloats() : Module("as floats") {}
  Tensor forward(const Tensor& x) override { return x.to(at::kFloat); }
};

/// A GPU works while this thread waits.
double wall_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

double time_step(const Workload& workload, const Hardware& hardware) {
  const Call call;
  const int inputs = workload.widths.front(), outputs = workload.widths.back();
  // The law and the settings are those that speed.py gives the peers.
  const Tensor x = uniform({workload.rows, inputs}, std::sqrt(3), 1).to(at::kDouble);
  const auto column = [&](int j) { return x.narrow(1, j % inputs, 1); };
  const Dataset data{{}, x, (column(0).sin() + column(1) * column(2)).repeat({1, outputs})};
  const Training training{
      .rate = 1e-3, .weight_decay = workload.widths.size() > 3 ? 0.01 : 0, .batch = workload.batch};
  const Rows rows = all_rows(workload.rows);
  const Samples samples(data, rows, std::make_shared<AsFloats>(), unit_unscaler(1, outputs));
  const auto network = std::make_shared<Dense>(
      DenseOptions{workload.widths, workload.activation, 0, workload.dropout});
  const auto engine = make_engine(hardware, {network, workload.loss, inputs, outputs});
  int epoch = 0;
  const double best = best_microseconds(
      workload.epochs, workload.seconds,
      [&] {
        train_epochs(*engine, samples, training, 0, epoch, epoch + 1);
        ++epoch;
      },
      hardware.device == Device::cpu ? thread_seconds : wall_seconds);
  return best / std::ceil(static_cast<double>(workload.rows) / workload.batch);
}

}  // namespace architope::bench
