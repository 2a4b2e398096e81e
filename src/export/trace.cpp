#include "export/trace.h"

#include <fmt/format.h>
#include <torch/csrc/jit/frontend/tracer.h>
#include <torch/csrc/jit/passes/constant_pooling.h>
#include <torch/csrc/jit/runtime/interpreter.h>

#include "base/random.h"
#include "base/threads.h"
#include "model/predictor.h"
#include "table/files.h"

namespace architope {
namespace {

Tensor probe_rows(const Schema& schema, int rows) {
  Random random(rows);
  Tensor x = at::empty({rows, std::ssize(schema.inputs)}, at::kDouble);
  double* cell = x.data_ptr<double>();
  for (int row = 0; row < rows; ++row) {
    for (const Input& input : schema.inputs) {
      const bool text = input.kind == ColumnKind::category;
      // Unseen labels and values beyond the range take other branches.
      const double beyond = text ? 1 : (input.high - input.low) / 4;
      const double least = input.role == Input::Role::exposure ? input.low : input.low - beyond;
      const double value = random.uniform(least, input.high + beyond);
      *cell++ = random.below(16) == 0 ? NAN : text ? std::floor(value) : value;
    }
  }
  return x;
}

/// The tracer makes a constant only of a tensor that needs no gradient.
ModulePtr frozen(const ModulePtr& module) {
  if (!module) return nullptr;
  ModulePtr copy = module->copy();
  for (Tensor& parameter : copy->parameters()) parameter.set_requires_grad(false);
  copy->eval();
  return copy;
}

/// A trace silently fixes row counts and branches, so it must prove itself on other rows.
void check_trace(const std::shared_ptr<torch::jit::Graph>& graph, Module& module, const Tensor& x) {
  const Tensor expected = module.forward(x);
  torch::jit::Stack stack = {x};
  std::string fault = "its results differ on other rows";
  try {
    torch::jit::InterpreterState(torch::jit::Code(graph, "check")).run(stack);
    const Tensor actual = stack.at(0).toTensor(), known = expected.nan_to_num();
    const Tensor tolerance = 1e-3 * known.std(0) + 1e-6 * known.abs().mean(0);
    if (actual.sizes() == expected.sizes() &&
        ((actual.nan_to_num() - known).abs() <= tolerance).all().item<bool>()) {
      return;
    }
  } catch (const std::runtime_error&) {
    fault = "it fails on another number of rows";
  }
  throw DataError(
      fmt::format("The model cannot be exported: once traced, {}. Its modules must use "
                  "tensor operations alone, with no branch on a size or a value.",
                  fault));
}

}  // namespace

std::shared_ptr<torch::jit::Graph> trace_model(const Model& model, double interval) {
  Model copy = model;
  copy.network = std::static_pointer_cast<ArchitopeModule>(frozen(model.network));
  copy.intervals.spread = frozen(model.intervals.spread);
  copy.calendar = frozen(model.calendar);
  copy.link = frozen(model.link);
  const ModulePtr module = predictor(copy, interval);
  const at::NoGradGuard no_gradient;
  const auto run = [&](torch::jit::Stack inputs) {
    return torch::jit::Stack{module->forward(inputs[0].toTensor())};
  };
  const auto unnamed = [](const Tensor& /*tensor*/) { return std::string(); };
  const auto traced = torch::jit::tracer::trace({probe_rows(model.schema, 7)}, run, unnamed);
  const auto graph = traced.first->graph;
  check_trace(graph, *module, probe_rows(model.schema, 61));
  return graph;
}

std::string export_to_bytes(const Model& model, ExportFormat format, double interval) {
  const Call call;
  const auto bytes = format == ExportFormat::onnx ? onnx_bytes : torchscript_bytes;
  return bytes(model, model.intervals.spread ? interval : 0);
}

void export_model(const Model& model, const std::filesystem::path& path, double interval) {
  if (path.extension() != ".pt" && path.extension() != ".onnx") {
    throw UsageError(fmt::format("The name {} must end in .pt or .onnx.", path.string()));
  }
  check_writable(path);
  const auto format = path.extension() == ".pt" ? ExportFormat::torchscript : ExportFormat::onnx;
  write_file(path, export_to_bytes(model, format, interval));
}

}  // namespace architope
