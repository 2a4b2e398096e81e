#include "features/schema.h"

#include "support/support.h"

namespace architope::test {
namespace {

using testing::ElementsAre;
using testing::IsNan;
using testing::Pair;

Column numbers_by(const std::string& name, const std::function<double(int)>& value) {
  Column column{{name}};
  for (int row = 0; row < 60; ++row) column.values.push_back(value(row));
  return column;
}

/// One row for each label, and then a missing one.
Table label_table(const std::vector<std::string>& labels) {
  Column column{{"city", ColumnKind::category}, {}, labels};
  for (int i = 0; i < labels.size(); ++i) column.values.push_back(i);
  column.values.push_back(NAN);
  return {.columns = {column}};
}

Schema label_schema(const std::vector<std::string>& labels, int rows) {
  return infer_schema(label_table(labels), thrice(rows), {}).schema;
}

TEST(Schema, LeavesOutColumnsThatCannotPredictAndSaysWhy) {
  Column names = numbers_by("name", [](int row) { return row; });
  names.kind = ColumnKind::category;
  for (int row = 0; row < 60; ++row) names.labels.push_back(fmt::format("n{}", row));
  const Table table{.columns = {numbers_by("row", [](int row) { return row + 1; }),
                                numbers_by("customer_id", [](int row) { return row * 37 % 101; }),
                                numbers_by("width", [](int row) { return row * 37 % 101; }),
                                numbers_by("day", [](int row) { return row; }),
                                numbers_by("same", [](int) { return 4; }),
                                numbers_by("blank", [](int) { return NAN; }), names,
                                numbers_by("y", [](int row) { return row % 7; })}};
  const auto [schema, left_out] = infer_schema(table, all_rows(60), {.targets = {"y"}});
  EXPECT_THAT(left_out, ElementsAre(Pair("row", "a row number"),
                                    Pair("customer_id", "an identifier"), Pair("same", "constant"),
                                    Pair("blank", "empty"), Pair("name", "an identifier")));
  ASSERT_EQ(schema.inputs.size(), 2);
  EXPECT_EQ(schema.inputs[0].name + " " + schema.inputs[1].name, "width day");
  const SchemaOptions forced{.targets = {"y"}, .excluded = {"width", "day"}, .forced = {"row"}};
  EXPECT_EQ(infer_schema(table, all_rows(60), forced).schema.inputs.at(0).name, "row");
  EXPECT_THAT(refusal<DataError>([&] { fit(table, {.drop = {"width", "day"}, .target = {"y"}}); }),
              HasSubstr("no column to predict from"));
}

TEST(Schema, KnowsPlacesAndCyclesByNameAndRange) {
  const auto read_as = [](const std::string& name, int highest) {
    const Table table{.columns = {numbers_by(name, [&](int row) { return row % 2 * highest; })}};
    return describe(infer_schema(table, all_rows(60), {}).schema.inputs[0]);
  };
  EXPECT_EQ(read_as("PickupLat", 50), "latitude, 0 to 50");
  EXPECT_EQ(read_as("lng", 170), "longitude, 0 to 170");
  EXPECT_EQ(read_as("lat", 500), "number, 0 to 500");
  EXPECT_EQ(read_as("inflation", 50), "number, 0 to 50");
  EXPECT_EQ(read_as("hour", 23), "number of period 24, 0 to 23");
  EXPECT_EQ(read_as("cost_per_hour", 23), "number, 0 to 23");
  EXPECT_EQ(read_as("long_jump", 9), "number, 0 to 9");
  EXPECT_EQ(read_as("hour", 40), "number, 0 to 40");
}

TEST(Schema, DescribesTheTrainingRowsOnly) {
  const Table table{
      .columns = {numbers_by("v", [](int row) { return row < 59 ? row / 2. : NAN; })}};
  EXPECT_EQ(describe(infer_schema(table, {2, 4, 8}, {}).schema.inputs[0]), "number, 1 to 4");
  EXPECT_THAT(label_schema({"Oslo", "Bern", "Lima"}, 2).inputs[0].levels,
              ElementsAre("Bern", "Oslo"));
}

TEST(Schema, CaseDividesCodesButNotWords) {
  EXPECT_THAT(label_schema({"Yes", "YES", "no", "No.", "AABB", "aabb", "AaBb", "MBps", "Mbps"}, 9)
                  .inputs[0]
                  .levels,
              ElementsAre("AABB", "AaBb", "MBps", "Mbps", "Yes", "aabb", "no"));
}

TEST(Schema, NewLabelsComeAfterTheOldOnesEachOnce) {
  const Table later = label_table({"Paris", "OSLO", "PARIS", "Aarau"});
  EXPECT_THAT(widened(label_schema({"Oslo", "Bern"}, 2), later, thrice(4)).inputs[0].levels,
              ElementsAre("Bern", "Oslo", "Aarau", "Paris"));
}

TEST(Schema, SurvivesItsJson) {
  Schema schema = label_schema({"Oslo", "Bern"}, 3);
  schema.inputs.push_back({{"d", ColumnKind::date, "%d/%m/%Y", ',', true, "%", ';', true},
                           Input::Role::latitude,
                           7,
                           {},
                           -1,
                           2,
                           true});
  schema.targets = {{"y"}};
  const Schema opened = Json::parse(Json(schema).dump());
  EXPECT_EQ(Json(opened), Json(schema));
  EXPECT_EQ(opened.inputs[1].date_format, "%d/%m/%Y");
  EXPECT_EQ(opened.inputs[1].separator, ';');
  EXPECT_EQ(describe(opened.inputs[0]), "category, 2 labels, some missing");
}

TEST(Encode, MatchesLabelsByTextAndCountsUnseenOnes) {
  Novelties novelties;
  const Tensor x = encode(label_schema({"Oslo", "Bern", "Zürich"}, 3),
                          label_table({"Lima", "Oslo", "BERN", "ZÜRICH"}), &novelties);
  EXPECT_THAT(to_vector<double>(x), ElementsAre(-1, 1, 0, 2, IsNan()));
  EXPECT_THAT(novelties.message(),
              HasSubstr(R"(1 missing in "city"; 1 with a rare or unseen label in "city")"));
}

TEST(Encode, LabelsThatDifferOnlyInCaseStayApart) {
  EXPECT_THAT(
      to_vector<double>(encode(label_schema({"ab", "AB"}, 2), label_table({"AB", "ab", "Ab"}))),
      ElementsAre(0, 1, -1, IsNan()));
}

TEST(Encode, CodesMatchWithoutTheirLeadingZerosOrWithAPointIfOnlyOneFits) {
  const Schema schema = label_schema({"00", "007", "012", "12", "70"}, 5);
  EXPECT_THAT(to_vector<double>(encode(schema, label_table({"0", "7", "70.0", "12.0", "7.5"}))),
              ElementsAre(0, 1, 4, -1, -1, IsNan()));
}

TEST(Encode, TrueAndFalseMatchInAnySpellingButOnlyAsAPair) {
  const Table table = label_table({"t", "0", "Yes", "maybe"});
  EXPECT_THAT(to_vector<double>(encode(label_schema({"False", "True"}, 2), table)),
              ElementsAre(1, 0, 1, -1, IsNan()));
  EXPECT_THAT(to_vector<double>(encode(label_schema({"F", "M"}, 2), table)),
              ElementsAre(-1, -1, -1, -1, IsNan()));
}

TEST(Encode, FindsColumnsByNameInAnyOrderAndCase) {
  const Schema schema{{{{"size"}}, {{"age"}}}};
  const Table table{.columns = {{{"AGE"}, {1}}, {{"extra"}, {2}}, {{"size"}, {3}}}};
  EXPECT_THAT(to_vector<double>(encode(schema, table)), ElementsAre(3, 1));
  EXPECT_THAT(refusal<DataError>([&] { encode({{{{"sise"}}}}, table); }),
              HasSubstr(R"(Did you mean "size"?)"));
  EXPECT_THAT(refusal<DataError>([] { encode({{{{"city"}}}}, label_table({"Oslo"})); }),
              HasSubstr("numbers, as in training"));
}

}  // namespace
}  // namespace architope::test
