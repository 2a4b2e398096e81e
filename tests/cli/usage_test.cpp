#include <sstream>

#include "cli/workspace.h"

namespace architope::test {
namespace {

const std::string kCompareSmall = "architope compare data.csv --config small.json --out out";

struct Mistake {
  std::string name, line;
  int code;
  std::string message;
};

void PrintTo(const Mistake& mistake, std::ostream* out) { *out << mistake.name; }

class Mistakes : public testing::TestWithParam<Mistake> {};

TEST_P(Mistakes, GetOneMessageBeforeAnyTraining) {
  const Workspace work;
  work.save("key.json", R"({"target": "y", "models": [{"name": "m", "space": {"hieght": 3}}]})");
  work.save("twice.json", R"({"target": "y", "space": {"depth": 1}, "target": "x1"})");
  work.save("broken.json", "{\n\"target\": }");
  // With no room for a journal, a run that began to train would fail with another message.
  const Finished done =
      work.run(fmt::format("(ulimit -f 2; {} 2>&1; echo \"exit $?\") | cat", GetParam().line));
  EXPECT_THAT(done.out, testing::StartsWith("architope: "));
  EXPECT_THAT(done.out, HasSubstr(GetParam().message));
  EXPECT_THAT(done.out, testing::EndsWith(fmt::format("\nexit {}\n", GetParam().code)));
  EXPECT_EQ(std::ranges::count(done.out, '\n'), 2) << done.out;
}

INSTANTIATE_TEST_SUITE_P(
    Command, Mistakes,
    testing::Values(
        Mistake{"Command", "architope predcit", 2, R"("predict")"},
        Mistake{"Flag", kCompareSmall + " --trails 3", 2, "--trials"},
        Mistake{"Value", kCompareSmall + " --folds one", 2, "--folds must be a number"},
        Mistake{"Loss", kCompareSmall + " --loss quantile:2", 2, "quantile"},
        Mistake{"Key", "architope compare data.csv --config key.json --out out", 2,
                R"(Unknown key "models[0].space.hieght")"},
        Mistake{"Twice", "architope fit data.csv --config twice.json --out m", 2, "occurs twice"},
        Mistake{"Syntax", "architope compare data.csv --config broken.json --out out", 2, "line 2"},
        Mistake{"File", "architope compare absent.csv --target y --out out", 1, "absent.csv"},
        Mistake{"Column", kCompareSmall + " --partition prat", 1, R"("part")"},
        Mistake{"Device", "CUDA_VISIBLE_DEVICES= " + kCompareSmall + " --device cuda", 2, "CUDA"},
        Mistake{"Target", "architope fit data.csv --target z --out m", 1, R"(no column "z")"},
        Mistake{"Folder", "architope fit data.csv --target y --out absent/m", 1, "absent/m"},
        Mistake{"Model", "architope predict data.csv data.csv", 1, "not a model file"}),
    testing::PrintToStringParamName());

TEST(Command, HelpShowsAnExampleOfEachCommand) {
  std::istringstream overview(shell("architope --help").out);
  int commands = 0;
  for (std::string line; std::getline(overview, line);) {
    if (!line.starts_with("             architope ")) continue;
    const std::string example = line.substr(line.find('a'));
    const Finished help = shell(example + " --help");
    EXPECT_EQ(help.code, 0) << example;
    EXPECT_THAT(help.out, HasSubstr("Example:\n  " + example));
    ++commands;
  }
  EXPECT_GE(commands, 8);
}

TEST(Command, PrintsItsVersion) {
  EXPECT_EQ(shell("architope --version").out, fmt::format("architope {}\n", kVersion));
}

TEST(Command, LeavesNothingInSharedMemory) {
  const Finished done =
      shell("architope generate --rows 5 > /dev/null & wait $!; ls /dev/shm | grep -c _$!_");
  EXPECT_EQ(done.out, "0\n");
}

TEST(Command, FailsIfItsResultsCannotBeWritten) {
  const Finished done = shell("architope generate --rows 5 > /dev/full");
  EXPECT_EQ(done.code, 1);
  EXPECT_THAT(done.err, HasSubstr("standard output"));
}

TEST(Command, NeverOverwritesItsInput) {
  const Workspace work;
  ASSERT_EQ(work.run(kCompareSmall + " --trials 1 && cp out/models/m.architope m.pt && "
                                     "ln -s data.csv link.csv && cp data.csv trials.csv")
                .code,
            0);
  const auto inputs = [&] {
    return work.bytes("data.csv") + work.bytes("trials.csv") + work.bytes("m.pt") +
           work.bytes("small.json");
  };
  const std::string before = inputs();
  for (const std::string words : {
           "compare trials.csv --config small.json --out .",
           "fit data.csv --target y --out link.csv",
           "fit data.csv --target y --out m --report data.csv",
           "refit m.pt data.csv --part p1 --out m.pt",
           "predict m.pt data.csv --out link.csv",
           "predict m.pt data.csv --out ./m.pt",
           "evaluate m.pt data.csv --report data.csv",
           "export m.pt --out m.pt",
           "generate --config small.json --out small.json",
       }) {
    EXPECT_EQ(work.run("architope " + words).code, 2) << words;
    ASSERT_TRUE(inputs() == before) << words;
  }
}

TEST(Command, NamesMayHoldCommasAndAModelMayGoThroughAPipe) {
  const Workspace work;
  const Finished done = work.run(
      "sed -i '1s/y/\"y, USD\"/' data.csv && architope fit data.csv --target 'y, USD' --drop x1,x2 "
      "--effort quick --trials 1 --out - | architope inspect -");
  EXPECT_EQ(done.code, 0) << done.err;
  EXPECT_THAT(done.out, testing::AllOf(HasSubstr("y, USD"), testing::Not(HasSubstr("x2"))));
}

}  // namespace
}  // namespace architope::test
