#include <sys/resource.h>

#include <csignal>

#include "base/names.h"
#include "table/dates.h"
#include "table/scratch.h"

namespace architope::table_test {

using Files = Scratch;

TEST_F(Files, WritingReplacesTheFileThroughItsLinkAndKeepsItsMode) {
  const auto path = save("old");
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  std::filesystem::create_symlink(path, folder / "link");
  write_file(folder / "link", {"n\0w", 3});
  EXPECT_EQ(read_file(path), std::string("n\0w", 3));
  EXPECT_EQ(std::filesystem::status(path).permissions(), std::filesystem::perms::owner_all);
  EXPECT_EQ(files(), 2);
}

TEST_F(Files, FailedWriteLeavesTheOldFileAndNothingElse) {
  const auto path = save("old");
  rlimit usual{};
  ::getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{100, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  bool refused = false;
  ::setrlimit(RLIMIT_FSIZE, &small);
  try {
    write_file(path, std::string(1000, 'x'));
  } catch (const DataError&) {
    refused = true;
  }
  ::setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(refused);
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(files(), 1);
}

TEST_F(Files, BadPathsAreRefusedBeforeAnyWork) {
  EXPECT_THROW(check_writable(folder / "absent" / "x"), DataError);
  EXPECT_THROW(check_writable(folder), DataError);
  EXPECT_THROW(read_file(folder), DataError);
  EXPECT_THROW(read_file(folder / "absent"), DataError);
  check_writable(folder / "new");
  EXPECT_EQ(files(), 0);
}

TEST_F(Files, InputIsRecognisedUnderAnotherName) {
  std::filesystem::create_hard_link(save("x"), folder / "twin");
  EXPECT_THROW(refuse_overwrite(folder / "t.csv", folder / "twin"), UsageError);
  EXPECT_NO_THROW(refuse_overwrite(folder / "t.csv", folder / "new"));
}

TEST(Names, MatchInAnotherCaseOrUnicodeFormIfOnlyOneFits) {
  const std::vector<std::string> names = {"Größe", "x", "X", "Caf\u00E9"};
  EXPECT_EQ(find_name(" GRÖSSE", names), 0);
  EXPECT_EQ(find_name("cafe\u0301", names), 3);
  EXPECT_EQ(find_name("X", names), 2);
  EXPECT_EQ(find_name("x ", names), std::nullopt);
}

TEST(Names, SuggestionIsTheNearestOrAList) {
  const std::vector<std::string> names = {"area", "price"};
  EXPECT_EQ(suggest("prcie", names), "Did you mean \"price\"?");
  EXPECT_EQ(suggest("weight", names), "The choices are \"area\", \"price\".");
}

TEST(Names, DatesShowTheTimeUnlessItIsMidnight) {
  EXPECT_EQ(format_date(1706659200), "2024-01-31");
  EXPECT_EQ(format_date(-1), "1969-12-31 23:59:59");
}

}  // namespace architope::table_test
