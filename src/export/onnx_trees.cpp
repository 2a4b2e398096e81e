#include "export/onnx_graph.h"

namespace architope {

std::string tree_ensemble(const Trees& trees, const std::string& features, OnnxGraph& graph) {
  using Attribute = onnx::AttributeProto;
  std::string sum = graph.op("TreeEnsembleRegressor", {features}, {{"n_targets", trees.outputs}});
  onnx::NodeProto& node = graph.last();
  node.set_domain("ai.onnx.ml");
  const auto ints = [&](const char* name) { return &add_attribute(node, name, Attribute::INTS); };
  Attribute *tree_ids = ints("nodes_treeids"), *ids = ints("nodes_nodeids"),
            *columns = ints("nodes_featureids"), *below = ints("nodes_truenodeids"),
            *above = ints("nodes_falsenodeids"), *leaf_trees = ints("target_treeids"),
            *leaves = ints("target_nodeids"), *outputs = ints("target_ids");
  Attribute& modes = add_attribute(node, "nodes_modes", Attribute::STRINGS);
  Attribute& cuts = add_attribute(node, "nodes_values", Attribute::FLOATS);
  Attribute& values = add_attribute(node, "target_weights", Attribute::FLOATS);
  const TreeNodes nodes = nodes_of(trees);
  for (int i = 0, tree = 0; i < nodes.features.size(); ++i) {
    if (tree + 1 < nodes.roots.size() && i == nodes.roots[tree + 1]) ++tree;
    const int root = nodes.roots[tree];
    const bool leaf = nodes.below[i] == i;
    tree_ids->add_ints(tree);
    ids->add_ints(i - root);
    columns->add_ints(nodes.features[i]);
    modes.add_strings(leaf ? "LEAF" : "BRANCH_LEQ");
    cuts.add_floats(nodes.cuts[i]);
    below->add_ints(leaf ? 0 : nodes.below[i] - root);
    above->add_ints(leaf ? 0 : nodes.above[i] - root);
    if (!leaf) continue;
    leaf_trees->add_ints(tree);
    leaves->add_ints(i - root);
    outputs->add_ints(tree % trees.outputs);
    values.add_floats(nodes.values[i]);
  }
  return sum;
}

}  // namespace architope
