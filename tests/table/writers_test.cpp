#include <arrow/api.h>
#include <arrow/io/api.h>
#include <arrow/json/from_string.h>
#include <parquet/arrow/writer.h>
#include <sys/stat.h>
#include <unistd.h>

#include "table/dates.h"
#include "table/scratch.h"

namespace architope::table_test {
namespace {

struct Parquet {
  std::shared_ptr<arrow::DataType> type;
  std::string cells;
  std::unordered_map<std::string, std::string> field_notes, file_notes;
  bool int96 = false;

  /// A file of the one column "a", in plain pages with checksums.
  [[nodiscard]] std::string bytes() const {
    const auto field = arrow::field("a", type, arrow::key_value_metadata(field_notes));
    const auto table =
        arrow::Table::Make(arrow::schema({field}, arrow::key_value_metadata(file_notes)),
                           {*arrow::json::ArrayFromJSONString(type, cells)});
    parquet::WriterProperties::Builder pages;
    pages.enable_page_checksum()->disable_dictionary()->disable_statistics();
    parquet::ArrowWriterProperties::Builder types;
    int96 ? types.enable_deprecated_int96_timestamps() : types.store_schema();
    const auto out = *arrow::io::BufferOutputStream::Create();
    EXPECT_TRUE(parquet::arrow::WriteTable(*table, arrow::default_memory_pool(), out, 1000,
                                           pages.build(), types.build())
                    .ok());
    return (*out->Finish())->ToString();
  }
};

Parquet extension(const std::shared_ptr<arrow::DataType>& type, const std::string& cells,
                  const std::string& name, const std::string& settings = "") {
  return {type, cells, {{"ARROW:extension:name", name}, {"ARROW:extension:metadata", settings}}};
}

}  // namespace

using Writers = Scratch;

TEST_F(Writers, DurationsAreSecondsInAnyUnit) {
  EXPECT_THAT(first(Parquet{arrow::duration(arrow::TimeUnit::NANO), "[3000000000]"}.bytes()).values,
              ElementsAre(3));
  const Column known = first(Parquet{arrow::duration(arrow::TimeUnit::MILLI), "[3000]"}.bytes());
  EXPECT_THAT(known.values, ElementsAre(3));
  EXPECT_THAT(first("a\n0 days 00:01:00\n", {.known = {known}}).values, ElementsAre(60));
}

TEST_F(Writers, SparksDatesGoPast2262) {
  const Parquet file{.type = arrow::timestamp(arrow::TimeUnit::MICRO),
                     .cells = R"(["9999-12-31"])",
                     .int96 = true};
  EXPECT_EQ(format_date(first(file.bytes()).values.at(0)), "9999-12-31");
}

TEST_F(Writers, LongDecimalsAndUuidsAreLabels) {
  EXPECT_THAT(
      first(Parquet{arrow::decimal128(38, 0), R"(["1000000000000000001", "1000000000000000002"])"}
                .bytes())
          .labels,
      ElementsAre("1000000000000000001", "1000000000000000002"));
  EXPECT_THAT(
      first(
          extension(arrow::fixed_size_binary(16), R"(["0123456789abcdef"])", "arrow.uuid").bytes())
          .labels,
      ElementsAre("30313233-3435-3637-3839-616263646566"));
}

TEST_F(Writers, PeriodsAreTheirFirstDaysAndIntervalsAreRefusedByName) {
  const auto start = [&](const std::string& frequency) {
    const auto file =
        extension(arrow::int64(), "[5]", "pandas.period", R"({"freq": ")" + frequency + "\"}");
    return format_date(first(file.bytes()).values.at(0));
  };
  EXPECT_EQ(start("M"), "1970-06-01");
  EXPECT_EQ(start("Q-DEC"), "1971-04-01");
  EXPECT_EQ(start("W-SUN"), "1970-01-26");
  EXPECT_THROW(start("Q-MAR"), DataError);
  const auto ends =
      arrow::struct_({arrow::field("left", arrow::int64()), arrow::field("right", arrow::int64())});
  EXPECT_THAT(refusal(extension(ends, "[[1, 2]]", "pandas.interval").bytes()),
              HasSubstr("pandas.interval"));
}

TEST_F(Writers, ANamedRangeIndexIsAColumn) {
  const Parquet file{
      arrow::int64(),
      "[7, 8]",
      {},
      {{"pandas",
        R"({"index_columns": [{"kind": "range", "name": "year", "start": 1990, "stop": 2000, "step": 5}]})"}}};
  EXPECT_THAT(read(file.bytes()).column("year").values, ElementsAre(1990, 1995));
}

TEST_F(Writers, APageThatFailsItsChecksumIsRefused) {
  std::string bytes = Parquet{arrow::utf8(), R"(["intact"])"}.bytes();
  bytes[bytes.find("intact")] = 'I';
  EXPECT_THAT(refusal(bytes), HasSubstr("corrupt"));
}

TEST_F(Writers, AFolderGivesItsFilesRowsAndAColumnForEachKey) {
  for (const char* name : {"shop=New%20York", "shop=__HIVE_DEFAULT_PARTITION__"}) {
    std::filesystem::create_directory(folder / name);
    save(Parquet{arrow::int64(), name[5] == 'N' ? "[1, 2]" : "[3]"}.bytes(),
         name + std::string("/part-0.parquet"));
  }
  save("", "_SUCCESS");
  const Table table = read_table(folder);
  EXPECT_THAT(table.column("a").values, ElementsAre(1, 2, 3));
  EXPECT_THAT(table.column("shop").labels, ElementsAre("New York"));
  EXPECT_THAT(table.column("shop").values, ElementsAre(0, 0, IsNan()));
  save(Parquet{arrow::float64(), "[2.5]"}.bytes(), "shop=New%20York/part-1.parquet");
  EXPECT_THAT(read_table(folder).column("a").values, ElementsAre(1, 2, 2.5, 3));
  save(Parquet{arrow::utf8(), R"(["red"])"}.bytes(), "shop=New%20York/part-1.parquet");
  EXPECT_THROW(read_table(folder), DataError);
  std::filesystem::remove(folder / "shop=New%20York/part-1.parquet");
  save(Parquet{arrow::int64(), "[4]"}.bytes(), "stray.parquet");
  EXPECT_THROW(read_table(folder), DataError);
}

TEST_F(Writers, AReplacedFileKeepsItsOwnerAndGroup) {
  const auto path = save("old");
  if (::chown(path.c_str(), 1234, 5678) != 0) GTEST_SKIP() << "Only root can give a file away.";
  save("new");
  struct stat status{};
  ASSERT_EQ(::stat(path.c_str(), &status), 0);
  EXPECT_EQ(status.st_uid, 1234);
  EXPECT_EQ(status.st_gid, 5678);
}

}  // namespace architope::table_test
