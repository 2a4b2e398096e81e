#define CXXOPTS_NO_REGEX
#include <fmt/format.h>

#include <cxxopts.hpp>

#include "architope/options.h"
#include "bench.h"
#include "nn/dense.h"

namespace architope::bench {
namespace {

constexpr const char* kUsage = R"(Usage: architope_bench COMMAND
  step --widths 10,50,1 [--activation sigmoid] [--loss mae] [--batch 128] [--dropout 0]
       [--engine fused|libtorch] [--precision auto|fp32] [--device cpu|cuda]
                  microseconds a training step
  peak            GFLOP/s of fp32 multiply-adds on one core
  row MODEL DATA  microseconds to predict one encoded row
  fit DATA CONFIG, predict DATA MODEL
                  seconds of that call, on one thread and with the table in memory
  trials CONFIG   held-out predictions of candidates, for portfolio.py
  cliffs          the fused engine against libtorch, over awkward shapes
  scaling         two threads against two separate runs)";

double time_stated_step(int count, char** words) {
  Workload workload;
  std::string activation = "sigmoid", loss = "mae", engine = "fused", precision = "auto",
              device = "cpu";
  cxxopts::Options options("step");
  options.add_options("", {{"widths", "", cxxopts::value(workload.widths)},
                           {"activation", "", cxxopts::value(activation)},
                           {"loss", "", cxxopts::value(loss)},
                           {"batch", "", cxxopts::value(workload.batch)},
                           {"dropout", "", cxxopts::value(workload.dropout)},
                           {"engine", "", cxxopts::value(engine)},
                           {"device", "", cxxopts::value(device)},
                           {"precision", "", cxxopts::value(precision)}});
  if (!options.parse(count, words).unmatched().empty() || workload.widths.size() < 2 ||
      workload.batch < 1) {
    throw UsageError(kUsage);
  }
  workload.activation = parse_activation(activation);
  workload.loss = make_task(loss);
  return time_step(
      workload, {Choice<EngineKind>(engine), Choice<Device>(device), Choice<Precision>(precision)});
}

double peak_gflops() {
  double operations = 0;
  const double best =
      best_microseconds(3, 0.25, [&] { operations = kernels::spin_multiply_adds(1'000'000); });
  return operations / best / 1e3;
}

void run(int count, char** words) {
  const std::string command = count > 0 ? words[0] : "";
  if (command == "step") return fmt::print("{:.2f}\n", time_stated_step(count, words));
  if (command == "peak") return fmt::print("{:.1f}\n", peak_gflops());
  if (command == "row" && count == 3) return fmt::print("{:.2f}\n", time_row(words[1], words[2]));
  if (command == "fit" && count == 3)
    return fmt::print("{:.3f}\n", time_call(words[1], "", words[2]));
  if (command == "predict" && count == 3)
    return fmt::print("{:.3f}\n", time_call(words[1], words[2], ""));
  if (command == "trials" && count == 2) return run_trials(words[1]);
  if (command == "cliffs") return print_cliffs();
  if (command == "scaling") return print_scaling();
  throw UsageError(kUsage);
}

}  // namespace
}  // namespace architope::bench

int main(int count, char** words) {
  try {
    architope::bench::run(count - 1, words + 1);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
