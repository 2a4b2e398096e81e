#include "base/message.h"
#include "options/table.h"
#include "support/tables.h"

namespace architope::test {
namespace {

/// As in a program, and not in the command, whose style the other tests take.
struct AsKeywords : testing::Test {
  AsKeywords() { set_option_style(OptionStyle::keyword); }
  ~AsKeywords() override { set_option_style(OptionStyle::flag); }
};

TEST_F(AsKeywords, TheLibraryRefusesWhatTheCommandWould) {
  const Table table = pattern("smooth", 50);
  const auto reason = [&](Options options) {
    options.target = {"y"};
    return refusal<UsageError>([&] { fit(table, options); });
  };
  EXPECT_EQ(reason({.effort = "Quick"}),
            R"(effort must be one of quick, standard, thorough, not "Quick".)");
  EXPECT_THAT(reason({.effort = ""}), HasSubstr("effort must be one of"));
  EXPECT_EQ(reason({.folds = 0}), "folds must be from 2 to 100, not 0.");
  EXPECT_THAT(reason({.time_limit = NAN}), HasSubstr("time_limit must be"));
  EXPECT_THAT(reason({.loss = "l1"}), HasSubstr("`loss` must be"));
  EXPECT_THAT(refusal<UsageError>([] { generate({.kind = "wavy"}); }), HasSubstr("kind must be"));
  EXPECT_THAT(refusal<UsageError>([] { generate({.parts = 0}); }), HasSubstr("parts must be"));
  EXPECT_THAT(refusal<UsageError>([&] { compare(table, {.target = {"y"}, .repeats = 0}); }),
              HasSubstr("repeats must be"));
  EXPECT_THAT(refusal<UsageError>([&] { evaluate(Model(), table, {.interval = 90}); }),
              HasSubstr("interval must be"));
}

TEST_F(AsKeywords, MessagesNameOptionsAsTheCallerDoesAndLeaveUsersTextAlone) {
  const auto advice = [] {
    return message("Pass --split-column {} or --time-limit.", "\"--drop\"");
  };
  EXPECT_EQ(advice(), R"(Pass split_column="--drop" or `time_limit`.)");
  set_option_style(OptionStyle::flag);
  EXPECT_EQ(advice(), R"(Pass --split-column "--drop" or --time-limit.)");
}

TEST(Options, AChoiceIsItsEnumOrItsName) {
  EXPECT_EQ(static_cast<Effort>(Options{.effort = "thorough"}.effort), Effort::thorough);
  EXPECT_EQ(Options{.precision = Precision::automatic}.precision.name, "auto");
}

TEST(Options, OneConfigurationServesSeveralCommands) {
  const Json configuration =
      parse_configuration(R"({"target": "y", "interval": 0.8, "threads": 3})");
  PredictOptions predicting;
  apply_options(configuration, predicting);
  EXPECT_EQ(predicting.interval, 0.8);
  EXPECT_EQ(predicting.threads, 3);
  EXPECT_THAT(refusal<UsageError>([] { parse_configuration(R"({"rows": 0})"); }),
              testing::StartsWith("rows must be"));
}

TEST(Options, AFlagThatIsGivenAsFalseIsOff) {
  const Folder folder;
  const auto printed = [&](const std::string& flag) {
    return shell("architope construct shallow --function x --width 1 " + flag).out;
  };
  EXPECT_THAT(printed("--json=True"), testing::StartsWith("{"));
  for (const char* flag : {"--json=False", "--json=0"})
    EXPECT_THAT(printed(flag), testing::StartsWith("Hidden"));
}

}  // namespace
}  // namespace architope::test
