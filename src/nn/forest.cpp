#include "nn/forest.h"

#include <ATen/core/dispatch/Dispatcher.h>
#include <c10/util/ScopeExit.h>
#include <torch/csrc/jit/frontend/tracer.h>
#include <torch/library.h>

#include "kernels/forest.h"
#include "nn/archive.h"
#include "nn/fused.h"

namespace architope {
namespace {

thread_local bool as_operations = false;

Tensor sum_of(const Trees& trees, const Tensor& x) {
  Tensor out = new_rows<float>(x.size(0), trees.outputs);
  kernels::forest_rows({trees.starts, trees.features.data(), trees.parents.data(),
                        trees.cuts.data(), trees.values.data(), trees.outputs},
                       x.const_data_ptr<float>(), x.size(0), x.size(1), out.data_ptr<float>());
  return out;
}

int width_of(const Trees& trees) {
  return trees.features.empty() ? 1 : std::ranges::max(trees.features) + 1;
}

Tensor forest_operation(const Tensor& x, const Tensor& starts, const Tensor& features,
                        const Tensor& parents, const Tensor& cuts, const Tensor& values,
                        std::int64_t outputs) {
  const Trees trees = trees_from({starts, features, parents, cuts, values}, outputs);
  TORCH_CHECK(x.dim() == 2 && x.size(1) >= width_of(trees), "forest: too few features");
  return sum_of(trees, x.contiguous());
}

struct Forest : Module {
  explicit Forest(State state) : Module("forest", std::move(state)) {}

  Tensor forward(const Tensor& x) override {
    if (may_loop<float>(x, width)) return sum_of(trees, x);
    if (!as_operations) return descend(x);
    static const auto operation = c10::Dispatcher::singleton()
                                      .findSchemaOrThrow("architope::forest", "")
                                      .typed<decltype(forest_operation)>();
    return operation.call(x, arrays[0], arrays[1], arrays[2], arrays[3], arrays[4], trees.outputs);
  }

  [[nodiscard]] Tensor descend(const Tensor& x) const {
    auto resume = std::optional(c10::make_scope_exit(torch::jit::tracer::pauseTracing()));
    const TreeNodes nodes = nodes_of(trees);
    const auto column = [&](const Tensor& values) { return values.unsqueeze(1).to(x.device()); };
    const Tensor roots = to_indices(nodes.roots).to(x.device()),
                 features = column(to_indices(nodes.features)),
                 cuts = column(to_tensor(nodes.cuts)), values = column(to_tensor(nodes.values)),
                 next = column(
                     at::stack({to_indices(nodes.below), to_indices(nodes.above)}, 1).flatten());
    const Tensor owners =
        at::one_hot(at::arange(roots.size(0)) % trees.outputs, trees.outputs).to(x.options());
    resume.reset();
    const auto pick = [](const Tensor& from, const Tensor& at) {
      return at::embedding(from, at).select(2, 0);
    };
    Tensor node = at::zeros_like(x.slice(1, 0, 1)).to(at::kLong) + roots;  // [rows, trees]
    for (int level = 0; level < nodes.depth; ++level) {
      const Tensor above = x.gather(1, pick(features, node)).gt(pick(cuts, node));
      node = pick(next, node + node + above.to(at::kLong));
    }
    return pick(values, node).mm(owners);
  }

  std::vector<Tensor> arrays = {tensor("starts"), tensor("features"), tensor("parents"),
                                tensor("cuts"), tensor("values")};
  Trees trees = trees_from(arrays, whole_numbers(settings().at("outputs")));
  int width = width_of(trees);
};

const bool kForestRegistered = register_kind<Forest>("forest");

}  // namespace

TORCH_LIBRARY(architope, library) {
  library.def(
      "forest(Tensor x, Tensor starts, Tensor features, Tensor parents, Tensor cuts, "
      "Tensor values, int outputs) -> Tensor",
      torch::dispatch(c10::DispatchKey::CPU, &forest_operation));
}

ForestsAsOperations::ForestsAsOperations() { as_operations = true; }
ForestsAsOperations::~ForestsAsOperations() { as_operations = false; }

Trees trees_from(const std::vector<Tensor>& arrays, int outputs) {
  Trees trees{to_vector<std::int32_t>(arrays[0]), to_vector<std::int32_t>(arrays[1])};
  const std::size_t splits = trees.features.size();
  TORCH_CHECK(trees.starts.size() > 1 && trees.starts[0] == 0 && trees.starts.back() == splits &&
                  std::ranges::is_sorted(trees.starts) && outputs > 0 &&
                  outputs < trees.starts.size(),
              "forest: expected a tree for each output, and the start of each tree's splits");
  trees.parents = values_of<std::int32_t>(arrays[2], splits);
  trees.cuts = values_of<float>(arrays[3], splits);
  trees.values = values_of<float>(arrays[4], splits + trees.starts.size() - 1);
  trees.outputs = outputs;
  for (std::size_t t = 0; t + 1 < trees.starts.size(); ++t) {
    for (int i = trees.starts[t]; i < trees.starts[t + 1]; ++i) {
      TORCH_CHECK(trees.features[i] >= 0 && trees.features[i] < INT32_MAX &&
                      trees.parents[i] >= 0 && trees.parents[i] <= i - trees.starts[t],
                  "forest: a split names a feature or a leaf that does not exist");
    }
  }
  return trees;
}

TreeNodes nodes_of(const Trees& trees) {
  TreeNodes nodes;
  for (int t = 0; t + 1 < trees.starts.size(); ++t) {
    const int first = trees.starts[t], splits = trees.starts[t + 1] - first;
    const int root = nodes.roots.emplace_back(nodes.features.size()), end = root + 2 * splits + 1;
    for (auto* list : {&nodes.features, &nodes.below, &nodes.above}) list->resize(end);
    nodes.cuts.resize(end);
    nodes.values.resize(end);
    // From the last split back, `top` is the node that each leaf's rows enter by.
    std::vector<int> top(splits + 1), height(splits + 1);
    for (int leaf = 0; leaf <= splits; ++leaf) {
      const int node = top[leaf] = root + splits + leaf;
      nodes.below[node] = nodes.above[node] = node;
      nodes.values[node] = trees.values[first + t + leaf];
    }
    for (int i = splits; i-- > 0;) {
      const int parent = trees.parents[first + i], node = root + i;
      nodes.features[node] = trees.features[first + i];
      nodes.cuts[node] = trees.cuts[first + i];
      nodes.below[node] = std::exchange(top[parent], node);
      nodes.above[node] = top[i + 1];
      height[parent] = std::max(height[parent], height[i + 1]) + 1;
    }
    nodes.depth = std::max(nodes.depth, height[0]);
  }
  return nodes;
}

ModulePtr forest(const Trees& trees) {
  return std::make_shared<Forest>(State{{{"outputs", trees.outputs}},
                                        {},
                                        {{"starts", to_tensor(trees.starts)},
                                         {"features", to_tensor(trees.features)},
                                         {"parents", to_tensor(trees.parents)},
                                         {"cuts", to_tensor(trees.cuts)},
                                         {"values", to_tensor(trees.values)}}});
}

}  // namespace architope
