#include "nn/forest.h"

#include "base/random.h"
#include "nn/tensors.h"
#include "support/targets.h"

namespace architope::test {
namespace {

Trees random_trees(const std::vector<int>& leaves, int outputs) {
  Random random(1);
  Trees trees{.outputs = outputs};
  for (const int count : leaves) {
    for (int i = 0; i + 1 < count; ++i) {
      trees.features.push_back(static_cast<int>(random.below(5)));
      trees.parents.push_back(static_cast<int>(random.below(i + 1)));
      trees.cuts.push_back(static_cast<float>(std::round(random.uniform(-3, 3))));
    }
    for (int i = 0; i < count; ++i)
      trees.values.push_back(static_cast<float>(random.uniform(-1, 1)));
    trees.starts.push_back(static_cast<int>(trees.features.size()));
  }
  return trees;
}

TEST(Forest, AValueAboveTheCutGoesToTheNewLeaf) {
  const ModulePtr tree = forest({{0, 2}, {0, 1}, {0, 1}, {0.5, 2}, {10, 20, 30}});
  const Tensor x = to_tensor<float>({0.5, 9, 0.6, 2, 0.6, 2.1}).view({3, 2});
  EXPECT_THAT(to_vector<float>(tree->forward(x)), testing::ElementsAre(10, 20, 30));
}

TEST(Forest, ItsLoopEqualsItsDescentAtRaggedSizes) {
  const Tensor x = uniform({301, 5}, 4, 2).round();
  for (const int outputs : {1, 3}) {
    const ModulePtr module =
        forest(random_trees({1, 2, 15, 16, 17, 31, 32, 33, 49, 64, 65, 200}, outputs));
    const Tensor defined = module->forward(x);
    on_each_target([&] {
      const Tensor looped = forward_rows(*module, x);
      EXPECT_LT(gap(looped, defined), 2e-6);
      for (const int rows : {0, 1, 17, 127}) {
        EXPECT_EQ(gap(forward_rows(*module, x.narrow(0, 9, rows)), looped.narrow(0, 9, rows)), 0);
      }
    });
  }
}

TEST(Forest, ASplitOfALeafThatDoesNotExistIsRefused) {
  EXPECT_THROW(forest({{0, 1}, {0}, {1}, {0}, {1, 2}}), c10::Error);
  EXPECT_THROW(forest({{0, 1}, {0}, {0}, {0}, {1}}), c10::Error);
}

TEST(Gram, IsTheMatrixProductAtRaggedSizes) {
  for (const int width : {1, 3, 4, 15, 16, 17, 33}) {
    const Tensor x = uniform({131, width}, 1, 1).to(at::kDouble);
    on_each_target([&] { EXPECT_LT(gap(gram_of(x), x.t().mm(x)), 1e-12) << width; });
  }
}

}  // namespace
}  // namespace architope::test
