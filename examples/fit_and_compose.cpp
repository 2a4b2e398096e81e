// Fits a model, predicts with it, and composes an architope by hand.
#include <architope/workflow.h>

#include <iostream>

using namespace architope;

int main() {
  // For a file, use read_table("sales.csv").
  const Table table = generate({.rows = 1500, .columns = 2, .parts = 3});
  const Model model = fit(table, {.target = {"y"}, .partition = "part", .effort = "quick"});
  save_model(model, "pattern.architope");
  export_model(model, "pattern.pt");
  export_model(model, "pattern.onnx");

  const Prediction prediction = load_model("pattern.architope").predict(table, 0.9);
  std::cout << "The first row is in " << model.part_names()[prediction.part[0].item<int>()]
            << ", with y from " << prediction.lower[0].item<double>() << " to "
            << prediction.upper[0].item<double>() << '\n';

  // A model is made of torch modules. Here its partition serves other sub-networks.
  const auto network = [](int height, std::uint64_t seed) {
    return std::make_shared<Dense>(DenseOptions{.widths = {3, height, 1}, .seed = seed});
  };
  const ModulePtr mixed = blend({network(8, 1), network(16, 2)}, std::array{0.5, 0.5});
  const ModulePtr deep = chain({std::make_shared<Dense>(DenseOptions{.widths = {3, 8, 3}}),
                                sparse_convolution(3, 1, 2, 2, 3)});
  ArchitopeModule composed(model.network->partition(), network(4, 0), {mixed, deep, network(4, 4)});
  composed.forward(encode(model.schema, table)).square().mean().backward();
  std::cout << "The gradient of beta_0 to beta_3:\n" << composed.betas().grad() << '\n';
}
