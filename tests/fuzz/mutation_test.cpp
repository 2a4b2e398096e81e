#include "fuzz/targets.h"
#include "kernels/random.h"
#include "support/support.h"

namespace architope::test {
namespace {

/// Changes a byte or a number, or drops or repeats a stretch.
void mutate(std::string& bytes, Random& random) {
  static const std::array kNumbers = {"-1",         "0",     "2",    "7", "0.5",
                                      "4294967297", "1e308", "null", "[]"};
  if (bytes.empty()) return;
  const std::size_t at = random.below(bytes.size()), length = 1 + random.below(12);
  const std::size_t digit = bytes.find_first_of("0123456789", at);
  const auto kind = random.below(6);
  if (kind == 0) {
    bytes[at] = static_cast<char>(random.below(256));
  } else if (kind == 1) {
    bytes.erase(at, length);
  } else if (kind == 2) {
    bytes.insert(random.below(bytes.size()), bytes.substr(at, length));
  } else if (digit != std::string::npos) {
    bytes.replace(digit, bytes.find_first_not_of("0123456789.", digit) - digit,
                  kNumbers[random.below(kNumbers.size())]);
  }
}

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
