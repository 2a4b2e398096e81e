#include <arrow/api.h>
#include <arrow/io/api.h>
#include <arrow/ipc/writer.h>
#include <arrow/json/from_string.h>
#include <arrow/util/compression.h>
#include <parquet/arrow/writer.h>
#include <sys/stat.h>

#include <thread>

#include "table/scratch.h"

namespace architope::table_test {
namespace {

// The same typed table as Parquet, an Arrow file and an Arrow stream.
std::vector<std::string> typed_files() {
  arrow::FieldVector fields;
  arrow::ArrayVector arrays;
  const auto add = [&](const char* name, const auto& type, const char* json) {
    fields.push_back(arrow::field(name, type));
    arrays.push_back(*arrow::json::ArrayFromJSONString(type, json));
  };
  add("n", arrow::int32(), "[3, null]");
  add("ok", arrow::boolean(), "[true, false]");
  add("day", arrow::date32(), "[1, 2]");
  add("at", arrow::timestamp(arrow::TimeUnit::MILLI), "[1500, null]");
  add("city", arrow::dictionary(arrow::int32(), arrow::utf8()), R"(["Oslo", null])");
  add("id", arrow::int64(), "[1152921504606846977, 1152921504606846978]");
  add("stamp", arrow::int32(), "[19700102, 19700103]");
  add("key", arrow::float64(), "[123456789012, null]");
  add("gauge", arrow::float32(), "[-999.9, 2]");
  add("list", arrow::list(arrow::int32()), "[[1], []]");
  const auto table = arrow::Table::Make(arrow::schema(fields), arrays);
  std::vector<std::string> files;
  for (int format = 0; format < 3; ++format) {
    const auto out = *arrow::io::BufferOutputStream::Create();
    if (format == 0) {
      EXPECT_TRUE(parquet::arrow::WriteTable(*table, arrow::default_memory_pool(), out).ok());
    } else {
      const auto writer = *(format == 1 ? arrow::ipc::MakeFileWriter(out, table->schema())
                                        : arrow::ipc::MakeStreamWriter(out, table->schema()));
      EXPECT_TRUE(writer->WriteTable(*table).ok() && writer->Close().ok());
    }
    files.push_back((*out->Finish())->ToString());
  }
  return files;
}

std::string gzipped(std::string_view text) {
  const auto codec = *arrow::util::Codec::Create(arrow::Compression::GZIP);
  const auto bytes = *arrow::io::BufferOutputStream::Create();
  const auto out = *arrow::io::CompressedOutputStream::Make(codec.get(), bytes);
  EXPECT_TRUE(out->Write(text).ok() && out->Close().ok());
  return (*bytes->Finish())->ToString();
}

}  // namespace

using Formats = Scratch;

TEST_F(Formats, TypedFilesGiveTheKindsThatCsvWould) {
  for (const auto& bytes : typed_files()) {
    const auto table = read(bytes, {.drop = {"list"}});
    EXPECT_THAT(table.column("n").values, ElementsAre(3, IsNan()));
    EXPECT_THAT(table.column("ok").labels, ElementsAre("true", "false"));
    EXPECT_THAT(table.column("day").values, ElementsAre(86400, 172800));
    EXPECT_THAT(table.column("at").values, ElementsAre(1.5, IsNan()));
    EXPECT_THAT(table.column("city").labels, ElementsAre("Oslo"));
    EXPECT_EQ(table.column("id").labels.size(), 2);
    const auto coded =
        read(bytes, {.missing = {"-999.9", "1970-01-02"}, .drop = {"list"}, .keep = {"key"}});
    EXPECT_THAT(coded.column("gauge").values, ElementsAre(IsNan(), 2));
    EXPECT_THAT(coded.column("day").values, ElementsAre(IsNan(), 172800));
    EXPECT_THAT(coded.kept[0].labels, ElementsAre("123456789012"));
    EXPECT_THAT(read(bytes, {.date_format = "%Y%m%d", .drop = {"list"}}).column("stamp").values,
                ElementsAre(86400, 172800));
    read(bytes, {.known = {{.name = "gauge", .unit = "%"}}});
    EXPECT_THAT(warnings.back(), HasSubstr("percent signs"));
    EXPECT_THAT(first(bytes, {.known = {{"n", ColumnKind::category}}}).labels, ElementsAre("3"));
    EXPECT_THAT(refusal(bytes), HasSubstr("--drop"));
    EXPECT_THAT(refusal(bytes.substr(0, 100)), HasSubstr("cut short"));
  }
}

TEST_F(Formats, GzipIsKnownByItsBytesAndMustBeWhole) {
  const auto bytes = gzipped("x\n1\n2\n");
  EXPECT_THAT(first(bytes).values, ElementsAre(1, 2));
  EXPECT_THAT(refusal(bytes.substr(0, bytes.size() - 6)), HasSubstr("cut short"));
}

TEST_F(Formats, PipeIsReadLikeAFile) {
  const auto pipe = folder / "pipe";
  ASSERT_EQ(::mkfifo(pipe.c_str(), 0600), 0);
  for (const auto& bytes : {"n\n" + repeated("3\n", 70'000) + "007\n", typed_files()[0]}) {
    const std::jthread feeder([&] { write_file(pipe, bytes); });
    const auto table = read_table(pipe, {.known = {{"n", ColumnKind::category}}});
    EXPECT_EQ(table.column("n").labels[0], "3");
  }
}

using Stream = Scratch;

TEST_F(Stream, GivesEveryRowInOrderInSeveralBlocks) {
  std::string text = "x\n";
  for (int i = 0; i < 100'000; ++i) text += std::to_string(i) + '\n';
  TableStream stream(save(text), {.known = {{"x"}}});
  int rows = 0;
  while (const auto block = stream.next()) {
    EXPECT_LT(block->rows(), 50'000);
    for (const double value : block->columns[0].values) ASSERT_EQ(value, rows++);
  }
  EXPECT_EQ(rows, 100'000);
}

TEST_F(Stream, HeaderAloneGivesOneEmptyTable) {
  TableStream stream(save("x\n"), {.known = {{"x", ColumnKind::date}}});
  EXPECT_EQ(stream.next().value().columns.at(0).kind, ColumnKind::date);
  EXPECT_FALSE(stream.next());
}

TEST_F(Stream, LaterSpellingIsAnErrorOnlyIfItConflicts) {
  const auto last = [&](const char* early) {
    TableStream stream(save("x;y\n" + repeated(early, 40'000) + "1,5;a\n"), {.known = {{"x"}}});
    stream.next();
    return stream.next().value().columns[0].values.back();
  };
  EXPECT_EQ(last("2;a\n"), 1.5);
  EXPECT_THROW(last("2.5;a\n"), DataError);
}

}  // namespace architope::table_test
