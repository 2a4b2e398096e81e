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

TEST_F(Spellings, ColumnHasOneCurrencyWhoseSignMayBeLeftOff) {
  EXPECT_THAT(first("x\n$5\n $-   \n7\n$6\n").values, ElementsAre(5, 0, 7, 6));
  EXPECT_THAT(refusal("x\n$5\n$6\n€7\n1\n2\n3\n"), HasSubstr("line 4"));
}

TEST_F(Spellings, AmbiguousMarkFollowsTheColumnThenTheFileThenTheModel) {
  EXPECT_THAT(first("x;y\n1.234;a\n0.5;a\n").values, ElementsAre(1.234, 0.5));
  EXPECT_THAT(first("x;y\n1.234;0,5\n").values, ElementsAre(1234));
  EXPECT_THAT(first("x;y\n1,234;a\n", {.known = {first("x;y\n0,5;a\n")}}).values,
              ElementsAre(1.234));
  EXPECT_THAT(first("x;y\n1,5;a\n", {.known = {{"x"}}}).values, ElementsAre(1.5));
  EXPECT_THAT(first("x,y\n\"1,234\",a\n", {.decimal = ","}).values, ElementsAre(1.234));
  EXPECT_THAT(refusal("x;y\n7;a\n1.234;a\n"), AllOf(HasSubstr("line 3"), HasSubstr("--decimal")));
}

TEST_F(Spellings, ModelsMarkDoesNotSpeakForAFileOfAnotherProgram) {
  const ReadOptions english{.known = {first("x,y\n0.5,a\n")}},
      german{.known = {first("x;y\n0,5;a\n")}}, swiss{.known = {first("x;y\n0.5;a\n")}};
  EXPECT_THAT(refusal("x;y\n8.726;a\n", english), HasSubstr("--decimal"));
  EXPECT_THAT(refusal("x,y\n\"8,726\",a\n", german), HasSubstr("--decimal"));
  EXPECT_THAT(first("x;y\n8.726;a\n", swiss).values, ElementsAre(8.726));
  EXPECT_THAT(first("x,y\n8.726,a\n", swiss).values, ElementsAre(8.726));
}

TEST_F(Spellings, PointsThatMayGroupDigitsAreAskedAboutWhateverTheSeparator) {
  EXPECT_THAT(refusal("x\ty\n999\ta\n1.250\ta\n"), HasSubstr("--decimal"));
  EXPECT_THAT(refusal("x,y\n950 €,a\n21.800 €,a\n"), HasSubstr("--decimal"));
  EXPECT_THAT(refusal("pay,choices\n\"64,951\",\"1,2\"\n"), HasSubstr("--decimal"));
  EXPECT_THAT(first("x\ty\n999\ta\n1.251\ta\n").values, ElementsAre(999, 1.251));
}

TEST_F(Spellings, SignsThatVanishOrChangeAreNamed) {
  const ReadOptions share{.known = {first("x_pct\n6.37%\n")}}, price{.known = {first("x\n$5\n")}};
  read("x_pct\n0\n", share);
  read("x\n5\n", price);
  EXPECT_THAT(warnings, IsEmpty());
  read("x_pct\n0.0637\n", share);
  read("x\n¥5\n", price);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("12% was 12"), HasSubstr("was in $")));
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
  EXPECT_THAT(first(text, {.categorical = {"x"}}).labels, ElementsAre("1", "12 EUR"));
  EXPECT_EQ(first("x\n" + repeated("2\n3\n5more\n", 9)).kind, ColumnKind::category);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("read as categories")));
}

TEST_F(Spellings, WordsStayMissingForTheModelOfANumericColumn) {
  const std::string text = "x\n1\n2\ntbd\n";
  const Column column = first(text, {.numeric = {"x"}});
  EXPECT_THAT(column.values, ElementsAre(1, 2, IsNan()));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr(R"(line 4, column "x": "tbd" is not a number)")));
  EXPECT_THAT(first(text, {.known = {column}}).values, ElementsAre(1, 2, IsNan()));
}

TEST_F(Spellings, MeasurementsWithUnitsNeverMakeCategoriesSilently) {
  for (const auto& [before, after, doubts] : {std::tuple("", ".5 kg/24h", 1),
                                              {"ZAR ", ".00", 1},
                                              {"", ":37:00 h", 1},
                                              {"Store ", "", 0}}) {
    std::string text = "x\n";
    for (int i = 0; i < 30; ++i) text += before + std::to_string(i) + after + "\n";
    warnings.clear();
    read(text);
    read(text, {.categorical = {"x"}});
    EXPECT_EQ(warnings.size(), doubts) << text;
  }
}

TEST_F(Spellings, CodesAndTruthValuesAreText) {
  EXPECT_THAT(first("x\n10001\n02134\n").labels, ElementsAre("10001", "02134"));
  EXPECT_EQ(first("x\n1152921504606846977\n1152921504606846978\n").labels.size(), 2);
  EXPECT_THAT(first("hour\n09\n10\n").values, ElementsAre(9, 10));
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

TEST_F(Spellings, NaIsALabelWhereMissingCellsAreMarkedAnotherWay) {
  const Column blanks = first("x,y\nNA,1\n,2\nEU,3\n");
  EXPECT_THAT(blanks.labels, ElementsAre("NA", "EU"));
  EXPECT_THAT(blanks.values, ElementsAre(0, IsNan(), 1));
  EXPECT_THAT(first("x\nAS\nNA\nEU\n").values, ElementsAre(0, IsNan(), 1));
  const auto later = [&](const char* text, bool has_na) {
    return first(text, {.known = {{.name = "x", .kind = ColumnKind::category, .has_na = has_na}}});
  };
  EXPECT_THAT(later("x\nNA\nEU\n", true).labels, ElementsAre("NA", "EU"));
  EXPECT_THAT(later("x,y\nNA,1\n,2\nEU,3\n", false).labels, ElementsAre("EU"));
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
  EXPECT_THAT(refusal(text, {.targets = {"x"}, .known = {{"x"}}}), HasSubstr("--genuine=-999"));
}

TEST_F(Spellings, SeveralCodesDoNotHideEachOther) {
  for (const auto* codes :
       {"-999\n-998\n", "98\n99\n", "-777\n-888\n-999\n", "-80\n-90\n", "-9\n"}) {
    EXPECT_THAT(
        refusal("x\n" + repeated(std::string("1\n2\n3\n4\n5\n") + codes, 3), {.targets = {"x"}}),
        HasSubstr("--missing="))
        << codes;
  }
}

TEST_F(Spellings, RareCodeHidesNoFrequentOneAndAnOrdinaryPriceIsNone) {
  const auto scale = "x\n" + repeated("1\n5\n10\n20\n30\n", 5);
  const auto on = [&](const char* last) { return refusal(scale + last, {.targets = {"x"}}); };
  EXPECT_THAT(on("888\n888\n888\n997\n"), HasSubstr("--missing=997 --missing=888"));
  EXPECT_THAT(on("-9999\n"), HasSubstr("-9999 occurs once"));
  for (const auto* fine : {"99.99\n99.99\n", "-1\n-1\n-1\n", "700\n800\n900\n"}) {
    EXPECT_EQ(on(fine), "no error");
  }
}

TEST_F(Spellings, DateFarFromTheOthersIsASuspectedCode) {
  const std::string text =
      "x\n" + repeated("1/13/2024\n2/1/2024\n3/1/2024\n4/1/2024\n5/1/2024\n12/31/9999\n", 3);
  EXPECT_THAT(first(text, {.missing = {"9999-12-31"}}).values.back(), IsNan());
  read(text, {.genuine = {"9999-12-31"}});
  read(text);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("--missing=9999-12-31")));
}

TEST_F(Spellings, RowOfTotalsIsRefused) {
  const auto rows = repeated("1\n2.5\n", 10);
  EXPECT_THAT(refusal("y\n" + rows + "35\n1.75\nNA\n", {.targets = {"y"}}),
              HasSubstr("35 at the bottom"));
  EXPECT_THAT(refusal("y\n35\n" + rows, {.targets = {"y"}}), HasSubstr("35 at the top"));
  EXPECT_EQ(read("y\n" + rows + "35\n", {.genuine = {"35"}, .targets = {"y"}}).rows(), 21);
  EXPECT_EQ(read("y\n" + rows + "36\n", {.targets = {"y"}}).rows(), 21);
}

TEST_F(Spellings, DatesAreReadAsPeopleWriteThem) {
  for (const std::string cell :
       {"2024-01-31", "2024/1/31", "31/01/2024", "1/31/24", "31.01.2024", "31-Jan-24",
        "31 January 2024", "Jan 31, 2024", "1/31/2024 12:00 AM", "2024-01-31T00:00:00.000Z",
        "2024-01-30 18:30:00-05:30", "Wed, 31 Jan 2024 00:00:00 GMT", "01.31.2024", "2024年1月31日",
        "20240131T000000Z", "31/Jan/2024:01:00:00 +0100", "Wed Jan 31 00:00:00 2024"}) {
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

TEST_F(Spellings, DatesThatFitNoOneFormAreRefused) {
  const auto days = repeated("13/02/2024\n14/02/2024\n01/02/2024\n", 5);
  EXPECT_THAT(refusal("x\n" + days, {.date_format = "%m/%d/%Y"}), HasSubstr("line 2"));
  EXPECT_THAT(refusal("x\n" + days + repeated("2024-02-03\n", 15)), HasSubstr("not a date of"));
  EXPECT_THAT(refusal("x\n24/11/01\n24/11/30\n"), HasSubstr("--date-format %y/%m/%d"));
  EXPECT_EQ(first("x\n30/11/01\n01/11/24\n").date_format, "%d/%m/%y");
  EXPECT_EQ(first("x\n1/1000\n1/4000\n").kind, ColumnKind::category);
  EXPECT_EQ(first("x\nNov-24\nDec-24\n").date_format, "%b-%y");
}

TEST_F(Spellings, FormatOfBareNumbersLeavesOtherColumnsAlone) {
  for (const auto& [format, date] : {std::pair("%Y", "2024"), {"%s", "1706659200"}}) {
    const auto table = read(std::string("d,q\n") + date + ",8952\n", {.date_format = format});
    EXPECT_EQ(table.column("d").kind, ColumnKind::date);
    EXPECT_EQ(table.column("q").kind, ColumnKind::number);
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
