#include "learn/network.h"
#include "nn/dense.h"

namespace architope {
namespace {

DenseOptions dense_options(int inputs, int outputs, const Json& settings, const std::string& path) {
  Fields fields(settings, path);
  DenseOptions options;
  int height = 0, depth = 0;
  std::string activation, start;
  fields.read("height", height, 1, kMaxUnits);
  fields.read("depth", depth, 0, 32);
  fields.read("activation", activation, kActivationNames);
  fields.read("dropout", options.dropout, 0, 0.99);
  fields.read("input-dropout", options.input_dropout, 0, 0.99);
  fields.read("start", start, {"paper", "scaled"});
  if (const double size = 1.0 * height * (inputs + (depth - 1.0) * height); size > 2e8) {
    throw UsageError(
        fmt::format("A network of height {} and depth {} has {:.0f} weights, and the "
                    "limit is 200,000,000.",
                    height, depth, size));
  }
  options.activation = parse_activation(activation);
  options.start = start == "paper" ? DenseOptions::Start::paper : DenseOptions::Start::scaled;
  options.widths.assign(depth + 2, height);
  options.widths.front() = inputs;
  options.widths.back() = outputs;
  return options;
}

ModulePtr make_dense(int inputs, int outputs, const Json& settings, std::uint64_t seed) {
  DenseOptions options = dense_options(inputs, outputs, settings, "");
  options.seed = seed;
  return std::make_shared<Dense>(options);
}

/// s, and the depth.
std::pair<int, int> convolution_shape(const Json& settings, const std::string& path) {
  Fields fields(settings, path);
  int s = 0, depth = 0;
  fields.read("s", s, 2, 4096);
  fields.read("depth", depth, 1, 32);
  return {s, depth};
}

ModulePtr make_convolution(int inputs, int outputs, const Json& settings, std::uint64_t seed) {
  const auto [s, depth] = convolution_shape(settings, "");
  // A part may vary in fewer columns than the table does, and so have fewer features.
  return sparse_convolution(inputs, outputs, std::max(2, std::min(s, inputs)), depth, seed);
}

}  // namespace

std::map<std::string, BuiltInFamily> built_in_families() {
  const Json dense = {{"height", {50, 100, 200, 400}}, {"depth", {1}},
                      {"activation", {"sigmoid"}},     {"dropout", {0}},
                      {"input-dropout", {0}},          {"start", {"paper"}}};
  const Json convolution = {{"s", {4, 2, 8}}, {"depth", {2, 3, 4}}};
  const auto check_dense = [](const Json& settings, const std::string& path) {
    dense_options(2, 1, settings, path);
  };
  return {{"dense", {{make_dense, dense, "built in"}, check_dense, true}},
          {"conv", {{make_convolution, convolution, "built in"}, convolution_shape}}};
}

}  // namespace architope
