#include "table/dates.h"
#include "table/scratch.h"

namespace architope::table_test {

using Meaning = Scratch;

namespace {

std::vector<std::string> days_of(const Column& column) {
  std::vector<std::string> days(column.values.size());
  std::ranges::transform(column.values, days.begin(), format_date);
  return days;
}

}  // namespace

TEST_F(Meaning, ANumberWithOneUnitIsANumberAndLaterFilesMustKeepTheUnit) {
  const Column known = first("a\n\"51,000 miles\"\n1 Mile\n0\n");
  EXPECT_THAT(known.values, ElementsAre(51'000, 1, 0));
  EXPECT_THAT(first("a\n12 miles\n", {.known = {known}}).values, ElementsAre(12));
  EXPECT_THAT(first("a\n12\n", {.known = {known}}).values, ElementsAre(12));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("has no unit")));
  EXPECT_THAT(refusal("a\n12 km\n", {.known = {known}}), HasSubstr("was in"));
  EXPECT_THAT(refusal("a\n12 km\n", {.numeric = {"a"}, .known = {known}}), HasSubstr("was in"));
  EXPECT_THAT(refusal("a\n12k\n", {.known = {{"a"}}}), HasSubstr("had none"));
}

TEST_F(Meaning, MixedUnitsAreNeverOneScale) {
  for (const char* cells : {"5 Lakh\n1.2 Crore\n7 Lakh\n", "5 kg\n7 lb\n9 kg\n", "500\n1.2k\n3k\n",
                            "$5 million\n$2 billion\n$7 million\n", "2WD\n4WD\n4WD\nAWD\n",
                            "4th\n5th\n", "5 mW\n5 MW\n", "5 Mbps\n5 MBps\n", "12A\n14A\n",
                            "0115kx\n0116kx\n", "1d\n7d\n6m\n", "5 High Street\n7 High Street\n"})
    EXPECT_EQ(first(std::string("a\n") + cells).kind, ColumnKind::category) << cells;
  std::string many = "a\n";
  for (int i = 1; i < 100; ++i) many += std::to_string(i) + " kg\n";
  EXPECT_EQ(first(many + "7 lb\n").kind, ColumnKind::category);
  EXPECT_THAT(warnings.back(), HasSubstr("read as categories"));
  EXPECT_THAT(refusal(many + "heavy\n"), HasSubstr("heavy"));
}

TEST_F(Meaning, DurationsAreSeconds) {
  EXPECT_THAT(first("a\n1:05\n59:30.5\n1:02:03\n").values, ElementsAre(65, 3570.5, 3723));
  EXPECT_THAT(first("a\n1h 30m\n45 min\nPT2H\n-1 days +23:00:00\n").values,
              ElementsAre(5400, 2700, 7200, -3600));
  const Column laps = first("a\n" + repeated("2:10\n", 50) + "37:30\n");
  EXPECT_EQ(laps.values[0], 130);
  EXPECT_THAT(first("a\n1:05\n", {.known = {laps}}).values, ElementsAre(65));
  EXPECT_EQ(first("a\n9:30\n23:15\n").kind, ColumnKind::time);
}

TEST_F(Meaning, TwoFieldsAmongOtherDurationsGetAWarning) {
  const Column known = first("a\n5h 0m\n1h 30m\n");
  EXPECT_THAT(warnings, IsEmpty());
  read("a\n5:00\n", {.known = {known}});
  read("a\n23:10\n25:10:00\n");
  EXPECT_THAT(warnings,
              ElementsAre(HasSubstr("minutes and seconds"), HasSubstr("minutes and seconds")));
}

TEST_F(Meaning, ClassesKeepTheirSpellings) {
  for (const char* cells : {"2WD\n4WD\n", "3.1\n3.10\n"})
    EXPECT_EQ(first("a\n" + repeated(cells, 3), {.targets = {"a"}, .classes = true}).labels.size(),
              2);
}

TEST_F(Meaning, DigitsOfOtherScriptsAreDigits) {
  EXPECT_THAT(first("a\n１２．５\n٣٫٥\n४२\n").values, ElementsAre(12.5, 3.5, 42));
  EXPECT_THAT(days_of(first("a\n２０２４－０１－３１\n")), ElementsAre("2024-01-31"));
}

TEST_F(Meaning, NumericMustNotEmptyAColumn) {
  EXPECT_THAT(refusal("a\nred\nblue\n", {.numeric = {"a"}}), HasSubstr("leave the column empty"));
}

TEST_F(Meaning, VersionsThatOneNumberWouldMergeAreLabels) {
  EXPECT_THAT(first("a\n" + repeated("3.1\n3.10\n3.2\n", 3)).labels,
              ElementsAre("3.1", "3.10", "3.2"));
  EXPECT_EQ(first("a\n" + repeated("3.10\n3.25\n3\n3.0\n", 3)).kind, ColumnKind::number);
}

TEST_F(Meaning, OffsetsMustNotComeOrGo) {
  const std::string plain = "a\n2024-01-31 09:00\n", zoned = "a\n2024-01-31 09:00-05:00\n",
                    utc = "a\n2024-01-31 14:00Z\n";
  EXPECT_THAT(refusal(plain, {.known = {first(zoned)}}), HasSubstr("no offset"));
  EXPECT_THAT(refusal(zoned, {.known = {first(plain)}}), HasSubstr("an offset"));
  EXPECT_THAT(refusal(zoned + "2024-02-01 09:00\n"), HasSubstr("earlier rows"));
  EXPECT_EQ(first(utc, {.known = {first(zoned)}}).values, first(zoned).values);
}

TEST_F(Meaning, TwoDigitYearsStayTogether) {
  EXPECT_THAT(days_of(first("a\n01/31/40\n02/28/68\n03/30/85\n12/31/01\n")),
              ElementsAre("1940-01-31", "1968-02-28", "1985-03-30", "2001-12-31"));
  EXPECT_THAT(days_of(first("a\n01/31/22\n02/28/24\n")), ElementsAre("2022-01-31", "2024-02-28"));
  const ColumnFormat births{.name = "a", .kind = ColumnKind::date, .first_year = 1921};
  EXPECT_THAT(days_of(first("a\n01/31/45\n", {.known = {births}})), ElementsAre("1945-01-31"));
}

TEST_F(Meaning, WeeksAreReadAndNamesOfZonesAreRefused) {
  EXPECT_THAT(days_of(first("a\n2020-W53-7\n2025-W01-1\n")),
              ElementsAre("2021-01-03", "2024-12-30"));
  EXPECT_THAT(days_of(first("a\n2023 10\n", {.date_format = "%Y %W"})), ElementsAre("2023-03-06"));
  EXPECT_THAT(days_of(first("a\n2023 10 Tue\n", {.date_format = "%Y %U %a"})),
              ElementsAre("2023-03-07"));
  for (const char* format : {"%F %T %Z", "%G-%m-%d", "%V"})
    EXPECT_THROW(read("a\n1\n", {.date_format = format}), UsageError) << format;
}

TEST_F(Meaning, RowsMayLeaveOutTheirLastEmptyCellsButOneShortRowIsAnError) {
  EXPECT_THAT(read("a;b;c\n1;2;7\n3;4\n5;6\n7;8\n").columns[2].values,
              ElementsAre(7, IsNan(), IsNan(), IsNan()));
  EXPECT_THAT(refusal("a;b;c\n1;2;7\n3;4;\n5;6\n"), HasSubstr("has 2 cells"));
  EXPECT_THAT(refusal("a;b;c\n" + repeated("1;2;7\n", 9) + repeated("1;7\n", 3)),
              HasSubstr("has 2 cells"));
}

TEST_F(Meaning, RowNamesOfRAreLeftOut) {
  const Table table = read("\"a\",\"b\"\n\"1\",5,6\n\"2\",7,8\n");
  EXPECT_THAT(table.column("a").values, ElementsAre(5, 7));
  EXPECT_THAT(table.column("b").values, ElementsAre(6, 8));
}

TEST_F(Meaning, EncodingsHaveTheirUsualNamesAndKeepTheLastLetter) {
  EXPECT_THAT(first("a\nä", {.encoding = "utf8"}).labels, ElementsAre("ä"));
  EXPECT_THAT(first("a\n\xE4", {.encoding = "latin-1"}).labels, ElementsAre("ä"));
  EXPECT_THAT(first("a\nHanoi", {.encoding = "cp1258"}).labels, ElementsAre("Hanoi"));
}

TEST_F(Meaning, ARowOfUnitsIsRefusedAndAnEmptyRowIsCounted) {
  const ReadOptions later{.known = {{"a"}, {"b"}}};
  EXPECT_THAT(refusal("a,b\n-,-\n1,2\n", later), HasSubstr("units"));
  read("a,b\n\n1,2\n,\n3,4\n,\n\n", later);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("skipped 1 empty row ")));
}

}  // namespace architope::table_test
