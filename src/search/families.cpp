#include "nn/dense.h"
#include "partition/units.h"
#include "search/candidate.h"
#include "table/names.h"
#include "train/engine.h"

namespace architope {
namespace {

ModulePtr make_dense(int inputs, int outputs, const Json& settings, std::uint64_t seed) {
  Fields fields(settings, "");
  DenseOptions options{.seed = seed};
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
  return std::make_shared<Dense>(options);
}

ModulePtr make_convolution(int inputs, int outputs, const Json& settings, std::uint64_t seed) {
  Fields fields(settings, "");
  int s = 0, depth = 0;
  fields.read("s", s, 2, 4096);
  fields.read("depth", depth, 1, 32);
  // A part may vary in fewer columns than the table does, and so have fewer features.
  return sparse_convolution(inputs, outputs, std::max(2, std::min(s, inputs)), depth, seed);
}

std::map<std::string, Family>& families() {
  static std::map<std::string, Family> by_name = {
      {"dense",
       {make_dense,
        {{"height", {50, 100, 200, 400}},
         {"depth", {1}},
         {"activation", {"sigmoid"}},
         {"dropout", {0}},
         {"input-dropout", {0}},
         {"start", {"paper"}}},
        "built in"}},
      {"conv", {make_convolution, {{"s", {4, 2, 8}}, {"depth", {2, 3, 4}}}, "built in"}}};
  return by_name;
}

}  // namespace

bool register_family(const std::string& name, Family family) {
  families()[name] = std::move(family);
  return true;
}

const Family& find_family(const std::string& name) {
  if (const auto found = families().find(name); found != families().end()) return found->second;
  std::vector<std::string> names;
  for (const auto& [known, family] : families()) names.push_back(known);
  throw UsageError(fmt::format(R"(There is no family "{}". {})", name, suggest(name, names)));
}

ModulePtr make_network(const Candidate& candidate, int inputs, int outputs, std::uint64_t seed) {
  const Family& family = find_family(candidate.family);
  Json settings = candidate.network;
  for (const auto& [key, values] : family.space.items()) settings.emplace(key, values.front());
  ModulePtr network;
  with_global_seed(seed, [&] { network = family.make(inputs, outputs, settings, seed); });
  return network;
}

}  // namespace architope
