#include "fuzz/mutate.h"
#include "fuzz/targets.h"
#include "support/support.h"

namespace architope::test {
namespace {

class Mutations : public testing::TestWithParam<const FuzzTarget*> {};

TEST_P(Mutations, AreReadOrRefusedWithAMessage) {
  const FuzzTarget& target = *GetParam();
  const std::vector<std::string> seeds = target.seeds();
  for (const std::string& seed : seeds) EXPECT_TRUE(target.accepts(seed)) << seed;
  Random random(1);
  std::array<int, 2> outcomes = {};
  for (int trial = 0; trial < 600; ++trial) {
    std::string bytes = seeds[trial % seeds.size()];
    for (int change = 0; change <= trial % 3; ++change) mutate(bytes, random);
    EXPECT_NO_THROW(++outcomes[target.accepts(bytes) ? 1 : 0]) << bytes;
  }
  EXPECT_THAT(outcomes, testing::Each(testing::Gt(20)));
}

INSTANTIATE_TEST_SUITE_P(Reader, Mutations,
                         testing::Values(&kTableTarget, &kOptionsTarget, &kModelTarget),
                         [](const auto& info) { return info.param->name; });

}  // namespace
}  // namespace architope::test
