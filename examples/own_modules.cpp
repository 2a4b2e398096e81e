// Registers a family of sub-networks and a partition; then compares, saves, reloads and exports.
#include <architope/registry.h>
#include <architope/workflow.h>
#include <torch/nn/modules/linear.h>

#include <iostream>

using namespace architope;

/// A gated linear unit, made of ordinary torch modules. Its settings are enough to rebuild it.
struct Gated : Module {
  explicit Gated(const State& state) : Module("gated", {state.settings}) {}

  Tensor forward(const Tensor& x) override { return out(value(x) * gate(x).sigmoid()); }

  torch::nn::Linear layer(const char* name, const char* from, const char* to) {
    return register_module(name, torch::nn::Linear(settings().at(from), settings().at(to)));
  }
  torch::nn::Linear value = layer("value", "inputs", "units");
  torch::nn::Linear gate = layer("gate", "inputs", "units");
  torch::nn::Linear out = layer("out", "units", "outputs");
};

/// A disc and the ring around it, in the first two columns.
struct Rings : Partition {
  explicit Rings(State state) : Partition("rings", std::move(state)) {}

  static Tensor radius(const Tensor& x) {
    const Tensor plane = x.slice(1, 0, 2);
    return (plane * plane).sum(1).sqrt();
  }
  Tensor forward(const Tensor& x) override { return radius(x).gt(tensor("border")).to(at::kLong); }
};

void register_both() {
  register_kind<Gated>("gated");
  const auto make = [](int inputs, int outputs, const Json& settings, std::uint64_t /*seed*/) {
    return std::make_shared<Gated>(
        State{{{"inputs", inputs}, {"outputs", outputs}, {"units", settings.at("units")}}});
  };
  register_family("gated", {.make = make, .space = {{"units", {8, 16}}}, .journal_key = "1"});

  register_kind<Rings>("rings");
  register_partition("rings", [](const std::vector<Input>&, const Tensor& x, const Json& settings) {
    const Tensor border = Rings::radius(x).quantile(settings.at("share").get<double>());
    return std::make_shared<Rings>(
        State{.settings = {{"names", {"disc", "ring"}}}, .buffers = {{"border", border}}});
  });
}

int main() {
  register_both();
  Table table = generate({.kind = "smooth", .rows = 1000, .columns = 2});
  std::vector<double>& y = table.columns.back().values;
  for (std::size_t row = 0; row < y.size(); ++row) {
    if (std::hypot(table.columns[0].values[row], table.columns[1].values[row]) > 0.8) y[row] += 3;
  }

  Options options{.target = {"y"}, .trials = 2};
  options.partition = {{"kind", "rings"}, {"settings", {{"share", 0.5}}}};
  options.space = {{"family", "gated"}, {"rate", 0.03}, {"epochs", 30}};
  options.models = {{{"name", "gated"}}, {{"name", "gated-tope"}, {"partitioned", true}}};
  options.threads = 1;
  const std::vector<ComparedModel> results = compare(table, options);
  for (const ComparedModel& result : results) {
    std::cout << result.name << ": test MAE " << result.test.mae << '\n';
  }

  save_model(results[1].model, "rings.architope");
  const Model reloaded = load_model("rings.architope");
  export_model(reloaded, "rings.pt");
  export_model(reloaded, "rings.onnx");

  options.threads = 2;
  const Model again = compare(table, options)[1].model;
  const bool same = again.predict(table).values.equal(reloaded.predict(table).values);
  std::cout << (same ? "The same" : "Other") << " predictions after training on two threads\n";
  return same && results[1].test.mae < results[0].test.mae ? 0 : 1;
}
