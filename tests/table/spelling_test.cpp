#include "table/scratch.h"

namespace architope::table_test {

using Spellings = Scratch;
constexpr double kLastOfJanuary = 1706659200, kDay = 86400;

TEST_F(Spellings, NumbersAreReadAsPeopleWriteThem) {
  for (const std::string cell : {"-1234.5", "-1,234.5", "-1.234,5", "-1 234,5", "-1\u202F234,5",
                                 "-1'234.5", "−1234,5", "-1.2345E+3", "(1,234.50)", "-$1,234.50",
                                 "$-1234.5", "-1.234,50\u00A0€", "1234.5-", "-123450%"}) {
    EXPECT_THAT(first("x;y\n" + cell + ";a\n").values, ElementsAre(-1234.5)) << cell;
  }
}

TEST_F(Spellings, AmbiguousMarkFollowsTheColumnThenTheFileThenTheModel) {
  EXPECT_THAT(first("x;y\n1.234;a\n0.5;a\n").values, ElementsAre(1.234, 0.5));
  EXPECT_THAT(first("x;y\n1.234;0,5\n").values, ElementsAre(1234));
  EXPECT_THAT(first("x;y\n1,234;a\n", {.known = {{.name = "x", .decimal_mark = ','}}}).values,
              ElementsAre(1.234));
  EXPECT_THAT(first("x;y\n1,5;a\n", {.known = {{"x"}}}).values, ElementsAre(1.5));
  EXPECT_THAT(first("x,y\n\"1,234\",a\n", {.decimal = ","}).values, ElementsAre(1.234));
  EXPECT_THAT(refusal("x;y\n7;a\n1.234;a\n"), AllOf(HasSubstr("line 3"), HasSubstr("--decimal")));
}

TEST_F(Spellings, PercentSignNeverChangesAScaleSilently) {
  EXPECT_THAT(first("humidity (%)\n92%\n").values, ElementsAre(92));
  const ColumnFormat rate = first("rate\n92%\n0\n");
  EXPECT_THAT(first("rate\n7%\n", {.known = {rate}}).values, ElementsAre(0.07));
  EXPECT_THAT(warnings, IsEmpty());
  read("rate\n7%\n", {.known = {{"rate"}}});
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("percent signs")));
  EXPECT_THAT(refusal("rate\n5%\n6%\n7\n"), HasSubstr("line 4"));
}

TEST_F(Spellings, StrayWordsNeverMakeCategoriesSilently) {
  const auto text = "x\n" + repeated("1\n", 1200) + "12 EUR\n";
  EXPECT_THAT(refusal(text), HasSubstr("line 1202, column \"x\": \"12 EUR\" is not a number, "
                                       "though 1,200 other cells are"));
  EXPECT_THAT(first(text, {.numeric = {"x"}}).values.back(), IsNan());
  EXPECT_THAT(first(text, {.categorical = {"x"}}).labels, ElementsAre("1", "12 EUR"));
  EXPECT_EQ(first("x\n" + repeated("2\n3\n5more\n", 9)).kind, ColumnKind::text);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("read as categories")));
}

TEST_F(Spellings, CodesAndTruthValuesAreText) {
  EXPECT_THAT(first("x\n10001\n02134\n").labels, ElementsAre("10001", "02134"));
  EXPECT_THAT(first("x\n007\n", {.known = {{"x"}}}).values, ElementsAre(7));
  EXPECT_THAT(first("x\ntrue\nfalse\n").labels, ElementsAre("true", "false"));
}

TEST_F(Spellings, InfinityIsNamed) {
  EXPECT_THAT(refusal("x\n1\n-inf\n"), HasSubstr("line 3, column \"x\": the value is infinite"));
  EXPECT_THAT(refusal("x\n1\n1e999\n"), HasSubstr("infinite"));
  EXPECT_THAT(first("x\n1\nInf\n", {.missing = {"inf"}}).values, ElementsAre(1, IsNan()));
}

TEST_F(Spellings, NoneIsMissingAmongNumbersAndALabelAmongWords) {
  const auto table = read("x,y\nNone,None\n-999.0,NA\n1,-999\n", {.missing = {"-999"}});
  EXPECT_THAT(table.column("x").values, ElementsAre(IsNan(), IsNan(), 1));
  EXPECT_THAT(table.column("y").values, ElementsAre(IsNan(), IsNan(), IsNan()));
  EXPECT_THAT(first("x\nNone\nNA\nBrick\n").labels, ElementsAre("None", "Brick"));
}

TEST_F(Spellings, SuspectedCodeWarnsAndInATargetStops) {
  const std::string text = "x\n15000\n-999\n500000\n-999\n80000\n";
  read(text, {.genuine = {"-999"}, .targets = {"x"}});
  read(text, {.known = {{"x"}}});
  read("x\n" + repeated("0\n0\n0\n901\n902\n903\n904\n905\n", 5));
  read("x\n1\n2\n3\n4\n5\n" + repeated("6\n", 50));
  EXPECT_THAT(warnings, IsEmpty());
  read(text);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("--missing=-999")));
  EXPECT_THAT(refusal(text, {.targets = {"x"}}), HasSubstr("--genuine=-999"));
}

TEST_F(Spellings, DatesAreReadAsPeopleWriteThem) {
  for (const std::string cell :
       {"2024-01-31", "2024/1/31", "31/01/2024", "1/31/24", "31.01.2024", "31-Jan-24",
        "31 January 2024", "Jan 31, 2024", "1/31/2024 12:00 AM", "2024-01-31T00:00:00.000Z",
        "2024-01-30 18:30:00-05:30", "Wed, 31 Jan 2024 00:00:00 GMT"}) {
    const auto column = first("x;y\n" + cell + ";a\n");
    EXPECT_EQ(column.kind, ColumnKind::date) << cell;
    EXPECT_THAT(column.values, ElementsAre(kLastOfJanuary)) << cell;
  }
  EXPECT_THAT(first("x\n9:30\n1:00:01 pm\n").values, ElementsAre(34200, 46801));
  EXPECT_THAT(refusal("x\n2023-02-27\n2023-02-28\n2023-02-29\n"), HasSubstr("line 4"));
}

TEST_F(Spellings, DayAndMonthAreToldApartForTheWholeColumn) {
  const ReadOptions day_first{.known = {{"x", ColumnKind::date, "%d/%m/%Y"}}};
  EXPECT_EQ(first("x\n01/02/2024\n13/02/2024\n").values[0], kLastOfJanuary + kDay);
  EXPECT_THAT(refusal("x\n01/02/2024\n"), HasSubstr("--date-format %d/%m/%Y"));
  EXPECT_EQ(first("x\n02/01/2024\n", {.date_format = "%m/%d/%Y"}).values[0], kLastOfJanuary + kDay);
  EXPECT_EQ(first("x\n20240131\n", {.date_format = "%Y%m%d"}).values[0], kLastOfJanuary);
  for (const auto* text : {"x\n01/02/2024\n", "x\n2024-02-01\n", "x\n02/01/2024\n02/13/2024\n"}) {
    EXPECT_EQ(first(text, day_first).values[0], kLastOfJanuary + kDay) << text;
  }
}

TEST_F(Spellings, LastRowOfALongFileStillDecidesItsColumn) {
  const auto table = read("a;b;c;d;e\n" + repeated("01/02/2024;1,234;10;;7\n", 70'000) +
                              "01/13/2024;1,5;007;word;0,5\n",
                          {.decimal = "."});
  EXPECT_EQ(table.column("a").date_format, "%m/%d/%Y");
  EXPECT_EQ(table.column("b").values[0], 1.234);
  EXPECT_THAT(table.column("c").labels, ElementsAre("10", "007"));
  EXPECT_THAT(table.column("d").labels, ElementsAre("word"));
  EXPECT_EQ(table.column("e").values.back(), 0.5);
}

}  // namespace architope::table_test
