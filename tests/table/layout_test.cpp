#include <random>

#include "table/scratch.h"

namespace architope::table_test {

using Layout = Scratch;

TEST_F(Layout, FormsThatPeopleSaveGiveTheSameTable) {
  for (const auto* text :
       {"x,y\n1.5,a\n2,b\n", "x;y\r\n1,5;a\r\n2;b", "\uFEFFx\ty\r1.5\ta\r2\tb\r",
        "x|y\n1.5|a\n2|b\n", "\"x\",\"y\"\n\"1,5\",\"a\"\n\"2\",\"b\"\n",
        " x , \"y\"\n 1.5\u00A0, \"a\"\n2 ,b \n", "\n\nx,y\n\n1.5,a\n,\n  \n2,b\n\n",
        ",x,,y,\n,1.5,,a,\n,2,,b,\n", "x,y\n1.5,a,\n2,b,\n", "x,y,\n1.5,a\n2,b\n",
        "Sales, by month, in euros\n\nx;y\n1,5;a\n2;b\n", "Report,\n,\nx,y\n1.5,a\n2,b\n",
        "sep=;\nx;y\n1.5;a\n2;b\n"}) {
    for (const auto& options : {ReadOptions{}, ReadOptions{.targets = {"X"}}}) {
      SCOPED_TRACE(text);
      const auto table = read(text, options);
      ASSERT_EQ(table.columns.size(), 2);
      EXPECT_THAT(table.column("x").values, ElementsAre(1.5, 2));
      EXPECT_THAT(table.column("y").labels, ElementsAre("a", "b"));
    }
  }
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Layout, HeaderIsTheRowThatHoldsTheColumnsAskedFor) {
  EXPECT_THAT(first("Author,Ann\nYear,2024\nx,y\n1,2\n", {.targets = {"y"}}).values,
              ElementsAre(1));
  EXPECT_THAT(first("x\n1,5\n2,5\n", {.targets = {"x"}}).values, ElementsAre(1.5, 2.5));
}

TEST_F(Layout, QuotedCellAfterASpaceMayHoldTheSeparator) {
  EXPECT_THAT(read("x, y\n1, a\n2, \"b, c\"\n3, d\n").column("y").labels,
              ElementsAre("a", "b, c", "d"));
}

TEST_F(Layout, LineNumbersCountTitlesBlankLinesAndBreaksInCells) {
  EXPECT_THAT(refusal("Title\r\nx,y\r\n1,\"a\r\nb\"\r\n\r\n \r\n2,c\r\noops,d\r\n"),
              HasSubstr("t.csv, line 8, column \"x\": \"oops\" is not a number"));
  EXPECT_THAT(refusal("x,y\r\n" + repeated("1,\"a\r\nb\"\r\n\r\n", 400'000) + "1\r\n"),
              HasSubstr("line 1200002"));
}

TEST_F(Layout, BrokenFilesAreNamed) {
  EXPECT_THAT(refusal("x,y\n1,2\n3\n"),
              HasSubstr("line 3: \"3\" has 1 cell, but the header has 2"));
  EXPECT_THAT(refusal("x,y\n1,2\n1,234,\n"), HasSubstr("line 3: \"1,234,\" has 3 cells"));
  EXPECT_THAT(refusal("x,y\n1,2,3\n4,5,6\n"), AllOf(HasSubstr("line 2"), HasSubstr("row names")));
  EXPECT_THAT(refusal("\3757zXZ\1\1\1"), HasSubstr("Unpack it"));
  EXPECT_THAT(refusal("x,y\n1,a\n2,\"b\n3,c\n"), HasSubstr("line 3: a quote opens"));
  EXPECT_THAT(refusal("x,y,x\n1,2,3\n"), HasSubstr("columns 1 and 3 are both named \"x\""));
  EXPECT_THAT(refusal("\n"), HasSubstr("is empty"));
  EXPECT_THAT(refusal("PK\3\4"), HasSubstr("Save the table as CSV"));
}

TEST_F(Layout, StrayQuotesNeverSwallowRows) {
  for (const auto* text :
       {"x\ty\n1\t\"Big sale\n2\tok\n3\tpipe 4\"\n", "x,y,z\r\n1,\",a\r\n2,b,c\r\n3,\",d\r\n",
        "x,y\n1,\"pipe 3\\\"\"\n2,ok\n3,\"pipe 4\\\"\"\n"}) {
    EXPECT_THAT(refusal(text), AllOf(HasSubstr("line 2: a quote opens"), HasSubstr("to line 4")));
  }
  EXPECT_EQ(read("x,y,z\n1,\"12 Main St, Apt 4\nSalem, OR\",2\n3,\"a\nb\",4\n").rows(), 2);
}

TEST_F(Layout, ProseOfSeveralLinesIsNotTakenForRows) {
  EXPECT_EQ(read("text,y\n\"Paid $1,200 for this.\nWorth it.\",5\nok,3\n").rows(), 2);
}

TEST_F(Layout, LimitsAreRefusedByName) {
  EXPECT_THAT(refusal(repeated("x,", 20'000) + "y\n"), HasSubstr("the limit is 20,000"));
  EXPECT_THAT(refusal("x\n" + std::string(2 << 20, 'a')), HasSubstr("limit of 1 MiB"));
  EXPECT_THAT(refusal("x\n" + std::string(5 << 20, 'a')), HasSubstr("limit of 4 MiB"));
}

TEST_F(Layout, EncodingIsNamedNeverGuessed) {
  EXPECT_THAT(refusal("x\na\n\xE9\n"), AllOf(HasSubstr("line 3"), HasSubstr("--encoding")));
  EXPECT_THAT(first("x\n\xE9\n", {.encoding = "latin1"}).labels, ElementsAre("é"));
  EXPECT_THAT(first({"\xFF\xFEx\0\n\0\xE9\0", 8}, {.encoding = "utf-16"}).labels, ElementsAre("é"));
  EXPECT_EQ(read("x\n" + repeated("€\n", 50'001), {.encoding = "utf-8"}).rows(), 50'001);
  EXPECT_THROW(read("x\n", {.encoding = "klingon"}), UsageError);
}

TEST_F(Layout, UnnamedColumnOfDataIsLeftOutWithAWarning) {
  EXPECT_EQ(first(",x\n0,5\n1,6\n").name, "x");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("column 1 has no name")));
}

TEST_F(Layout, KnownColumnsAreFoundInAnyOrderAndCaseAmongOthers) {
  const auto table = read("junk,ID,B,junk,A\n?,007 ,3,?,1\n",
                          {.keep = {"id"}, .known = {{"a"}, {"b", ColumnKind::category}}});
  ASSERT_EQ(table.columns.size(), 2);
  EXPECT_EQ(table.columns[0].name, "a");
  EXPECT_THAT(table.columns[1].labels, ElementsAre("3"));
  EXPECT_THAT(table.kept.at(0).labels, ElementsAre("007 "));
}

TEST_F(Layout, AbsentColumnSuggestsTheNearest) {
  for (const auto& options : {ReadOptions{.drop = {"prize"}}, ReadOptions{.numeric = {"prize"}},
                              ReadOptions{.known = {{"prize"}}}}) {
    EXPECT_THAT(refusal("area,price\n1,2\n", options), HasSubstr("Did you mean \"price\"?"));
  }
}

TEST_F(Layout, DamagedTextIsReadOrRefusedButNeverCrashes) {
  constexpr std::string_view kBytes = ",;\t\"\n\r 0.-e:/%a\xC2";
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): it has to repeat.
  for (int trial = 0; trial < 300; ++trial) {
    std::string text = "x,when,y\n1.5,2024-01-31 10:00,a\n\"1,234\",2024-02-01,\"b\"\n-3,,c\n";
    for (int edit = 0; edit < 4; ++edit) {
      const auto at = random() % text.size(), removed = random() % 3;
      text.replace(at, removed, 1, kBytes[random() % kBytes.size()]);
    }
    EXPECT_NO_THROW(refusal(text)) << text;
  }
}

}  // namespace architope::table_test
