#include "partition/spec.h"

#include "features/schema.h"
#include "partition/boxes.h"
#include "support/support.h"

namespace architope::test {
namespace {

using testing::ElementsAre;

/// Six rows to fit on, then one with an unseen label and one with nothing.
Table people() {
  return {
      .columns = {
          {{"coast", ColumnKind::category}, {0, 1, 2, 0, 1, 0, 3, NAN}, {"W", "E", "isle", "N"}},
          {{"age"}, {5, 18, 40, 65, 70, 17.9, 30, NAN}},
          {{"a+b@c"}, {1, 1, 1, 2, 2, 2, 3, NAN}}}};
}

Dataset dataset_of(const Table& table, const Rows& rows) {
  const Schema schema = infer_schema(table, rows, {}).schema;
  return {schema.inputs, encode(schema, table)};
}

/// The name of each row's part, or "-".
std::vector<std::string> parts_of(const Json& stated, const std::vector<std::string>& merges = {}) {
  const Dataset data = dataset_of(people(), thrice(6));
  const PartitionPtr partition =
      fit_partition(parse_partition(stated, merges, people()), data, thrice(6), 0);
  std::vector<std::string> names;
  for (const int part : to_vector<int>(partition->copy()->forward(data.x))) {
    names.push_back(part < 0 ? "-" : partition->names().at(part));
  }
  return names;
}

std::string partition_refusal(const Json& stated, const std::vector<std::string>& merges = {}) {
  return refusal<std::runtime_error>([&] { parts_of(stated, merges); });
}

Json two_boxes(const char* first, const char* second) {
  return Json::parse(
      fmt::format(R"({{"boxes": [{{"name": "p", "ranges": {}}}, {{"name": "q", "ranges": {}}}]}})",
                  first, second));
}

TEST(Partition, NoneAndAutoStateNoParts) {
  for (const char* stated : {"none", "auto"}) EXPECT_THAT(parts_of(stated), testing::Each("-"));
  EXPECT_EQ(parse_partition("auto", {}, people()).kind, PartitionSpec::Kind::automatic);
}

TEST(Partition, ByAColumnLeavesUnseenAndMissingLabelsInNoPart) {
  EXPECT_THAT(parts_of("coast"), ElementsAre("W", "E", "isle", "W", "E", "W", "-", "-"));
}

TEST(Partition, ColumnsOwnNameWinsOverTheSyntax) {
  EXPECT_THAT(parts_of("a+b@c"), ElementsAre("1", "1", "1", "2", "2", "2", "-", "-"));
}

TEST(Partition, MergesJoinPartsOrNameNewOnes) {
  EXPECT_THAT(parts_of("coast", {"isle=W"}), ElementsAre("W", "E", "W", "W", "E", "W", "-", "-"));
  EXPECT_THAT(parts_of("coast", {"W=main", "E=main"}),
              ElementsAre("main", "main", "isle", "main", "main", "main", "-", "-"));
  for (const auto& merges : {std::vector<std::string>{"isle=E", "E=W"}, {"W=isle", "E=W"}}) {
    const auto parts = parts_of("coast", merges);
    EXPECT_EQ(std::ranges::count(parts, parts[0]), 6) << "a chain of merges makes one part";
  }
}

TEST(Partition, MergeOfALabelTooRareToStoreLeavesItInNoPart) {
  EXPECT_EQ(parts_of("coast", {"N=W"}), parts_of("coast"));
}

TEST(Partition, MergedPartsMayHaveAnEqualsSignInTheirNames) {
  EXPECT_EQ(parts_of("age@18,65", {"age >= 65=18 <= age < 65"})[3], "18 <= age < 65");
}

TEST(Partition, CutBelongsToThePartAboveIt) {
  const char *young = "age < 18", *middle = "18 <= age < 65", *old = "age >= 65";
  EXPECT_THAT(parts_of("age@18,65"),
              ElementsAre(young, middle, middle, old, old, young, middle, "-"));
}

TEST(Partition, CrossedColumnsGiveTheCombinationsThatOccur) {
  EXPECT_THAT(parts_of("coast+age@60"),
              ElementsAre("W / age < 60", "E / age < 60", "isle / age < 60", "W / age >= 60",
                          "E / age >= 60", "W / age < 60", "-", "-"));
}

TEST(Partition, BoxesMayTouchAndLeaveGaps) {
  EXPECT_THAT(
      parts_of(two_boxes(R"({"age": [null, 18]})", R"({"age": [18, null], "a+b@c": [0, 2]})")),
      ElementsAre("p", "q", "q", "-", "-", "p", "-", "-"));
}

TEST(Partition, OverlappingBoxesAreRefusedByName) {
  for (const char* second : {R"({"age": [17.5, 30]})", R"({"a+b@c": [1, 2]})"}) {
    EXPECT_THAT(partition_refusal(two_boxes(R"({"age": [null, 18]})", second)),
                HasSubstr(R"("p" and "q" overlap)"));
  }
}

TEST(Partition, KMeansFindsSeparateCloudsWhateverTheirUnits) {
  const Tensor cloud = at::arange(300).remainder(3), noise = uniform({2, 300}, 0.05, 1);
  const Table table{.columns = {{{"u"}, to_vector<double>((cloud.eq(1) + noise[0]) * 1e6)},
                                {{"v"}, to_vector<double>(cloud.eq(2) + noise[1])}}};
  const Dataset data = dataset_of(table, all_rows(300));
  const PartitionPtr partition =
      fit_partition(parse_partition("kmeans3:u+v", {}, table), data, all_rows(200), 0);
  const auto by_part = rows_by_part(*partition, data.x, all_rows(300));
  ASSERT_EQ(by_part.size(), 4);
  for (int part = 0; part < 3; ++part) {
    ASSERT_EQ(by_part[part].size(), 100);
    for (const int row : by_part[part]) ASSERT_EQ(row % 3, by_part[part][0] % 3);
  }
}

TEST(Partition, RegisteredKindGetsItsSettingsAndTheTrainingRowsOnly) {
  register_partition("above-mean", [](const auto& inputs, const Tensor& x, const Json& settings) {
    EXPECT_EQ(x.size(0), 18);
    const int column = input_index(inputs, settings.at("column"));
    return box_partition({{"high", {{column, x.select(1, column).mean().item<double>()}}}}, inputs);
  });
  EXPECT_THAT(parts_of({{"kind", "above-mean"}, {"settings", {{"column", "age"}}}}),
              ElementsAre("-", "-", "high", "high", "high", "-", "-", "-"));
}

TEST(Partition, BadStatementsAreRefusedWithARemedy) {
  for (const char* stated : {"age@65,18", "age@", "age@old", "coast@1"}) {
    EXPECT_THAT(partition_refusal(stated), HasSubstr("rising cuts")) << stated;
  }
  EXPECT_THAT(partition_refusal("cost"), HasSubstr(R"(Did you mean "coast"?)"));
  EXPECT_THAT(partition_refusal("kmeans1:age"), HasSubstr("from 2 to"));
  EXPECT_THAT(partition_refusal("kmeans2:coast"), HasSubstr("k-means needs numbers"));
  EXPECT_THAT(partition_refusal("coast", {"isles=W"}), HasSubstr(R"(Did you mean "isle"?)"));
  EXPECT_THAT(partition_refusal("coast", {"isle"}), HasSubstr("FROM=INTO"));
  EXPECT_THAT(partition_refusal({{"kind", "absent"}}), HasSubstr("register_partition"));
  EXPECT_THAT(partition_refusal(Json::object()), HasSubstr(R"(either "boxes" or)"));
  EXPECT_THAT(partition_refusal(two_boxes(R"({"age": [3, 1]})", R"({"age": [5, 6]})")),
              HasSubstr("low < high"));
}

TEST(Partition, TooManyPartsAreRefused) {
  const Table table{.columns = {{{"t"}, to_vector<double>(at::arange(kMaxParts + 1))}}};
  const Rows rows = all_rows(table.rows());
  EXPECT_THAT(refusal<DataError>([&] {
                fit_partition(parse_partition("t", {}, table), dataset_of(table, rows), rows, 0);
              }),
              HasSubstr("limit of 5000 parts"));
}

}  // namespace
}  // namespace architope::test
