#include <fmt/ranges.h>
#include <hwy/targets.h>

#include "bench.h"

namespace architope::bench {
namespace {

std::vector<Workload> awkward_workloads() {
  const std::vector<std::vector<int>> hidden = {{7},    {65},     {1000},    {14'447},
                                                {7, 7}, {65, 65}, {520, 520}};
  std::vector<Workload> workloads;
  for (const int inputs : {1, 10, 33, 500}) {
    for (std::vector<int> widths : hidden) {
      const Activation activation = widths.size() > 1 ? Activation::relu : Activation::sigmoid;
      const double weights = widths[0] * (inputs + 10.0 + (widths.size() > 1 ? widths[1] : 0));
      widths.insert(widths.begin(), inputs);
      widths.push_back(1);
      for (const int batch : {16, 100, 1024}) {
        const int steps = static_cast<int>(std::clamp(1e8 / (weights * batch), 1.0, 16.0));
        workloads.push_back({.widths = widths,
                             .activation = activation,
                             .batch = batch,
                             .rows = steps * batch,
                             .epochs = 2,
                             .seconds = 0.005});
      }
    }
  }
  return workloads;
}

}  // namespace

void print_cliffs() {
  const std::vector<Workload> workloads = awkward_workloads();
  std::vector<double> theirs;
  theirs.reserve(workloads.size());
  for (const Workload& each : workloads) theirs.push_back(time_step(each, {EngineKind::libtorch}));

  fmt::print("Speed of the fused engine over the libtorch engine, on {} shapes.\n\n",
             theirs.size());
  fmt::print("| instructions | precision | geometric mean | worst | its network | its batch |\n");
  fmt::print("| --- | --- | --- | --- | --- | --- |\n");
  const auto print_row = [&](Precision precision) {
    std::vector<double> ratios;
    double logs = 0;
    for (const Workload& each : workloads) {
      ratios.push_back(theirs[ratios.size()] / time_step(each, {.precision = precision}));
      logs += std::log(ratios.back());
    }
    const auto worst = std::ranges::min_element(ratios) - ratios.begin();
    fmt::print("| {} | {} | {:.1f}x | {:.2f}x | {} | {} |\n", kernels::target_name(),
               precision == Precision::fp32 ? "fp32" : "auto",
               std::exp(logs / static_cast<double>(ratios.size())), ratios[worst],
               fmt::join(workloads[worst].widths, "-"), workloads[worst].batch);
  };
  print_row(Precision::automatic);
  print_row(Precision::fp32);
  // LibTorch keeps the best instructions that it has.
  if ((hwy::SupportedTargets() & HWY_AVX3) != 0) {
    hwy::SetSupportedTargetsForTest(HWY_AVX2);
    print_row(Precision::fp32);
  }
  fmt::print("\n");
}

}  // namespace architope::bench
