#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/io/interfaces.h>
#include <arrow/table.h>
#include <fmt/format.h>
#include <parquet/arrow/writer.h>

#include <cmath>
#include <utility>

#include "table/sink.h"

namespace architope::table_detail {
namespace {

// Holds what Parquet writes until it is drained, so that write errors never pass through Parquet.
struct PendingBytes : arrow::io::OutputStream {
  std::string bytes;
  std::int64_t position = 0;

  using OutputStream::Write;
  arrow::Status Write(const void* data, std::int64_t size) override {
    if (size > 0) bytes.append(static_cast<const char*>(data), size);
    position += size;
    return {};
  }
  arrow::Result<std::int64_t> Tell() const override { return position; }
  arrow::Status Close() override { return {}; }
  bool closed() const override { return false; }
};

template <typename Builder, typename Convert>
arrow::Result<std::shared_ptr<arrow::Array>> build_array(Builder builder, const Column& column,
                                                         const Convert& convert) {
  for (const double value : column.values) {
    ARROW_RETURN_NOT_OK(std::isnan(value) ? builder.AppendNull() : builder.Append(convert(value)));
  }
  return builder.Finish();
}

arrow::Result<std::shared_ptr<arrow::Array>> to_array(const Column& column) {
  const auto micro = [](double seconds) { return std::llround(seconds * 1e6); };
  auto* pool = arrow::default_memory_pool();
  switch (column.kind) {
    case ColumnKind::category:
      return build_array(arrow::StringBuilder(), column, [&](double code) -> std::string_view {
        return column.labels.at(static_cast<std::size_t>(code));
      });
    case ColumnKind::date:
      return build_array(arrow::TimestampBuilder(arrow::timestamp(arrow::TimeUnit::MICRO), pool),
                         column, micro);
    case ColumnKind::time:
      return build_array(arrow::Time64Builder(arrow::time64(arrow::TimeUnit::MICRO), pool), column,
                         micro);
    default:
      return build_array(arrow::DoubleBuilder(), column, std::identity());
  }
}

class ParquetSink : public BlockSink {
 public:
  explicit ParquetSink(Output& output) : output_(output) {}

  void write(const std::vector<Column>& columns) override { drain(encode(columns)); }

  void finish() override {
    if (!writer_) write({});
    drain(writer_->Close());
  }

 private:
  arrow::Status encode(const std::vector<Column>& columns) {
    arrow::FieldVector fields;
    arrow::ArrayVector arrays;
    for (const auto& column : columns) {
      ARROW_ASSIGN_OR_RAISE(arrays.emplace_back(), to_array(column));
      fields.push_back(arrow::field(column.name, arrays.back()->type()));
    }
    const auto schema = arrow::schema(fields);
    if (!writer_) {
      const auto snappy =
          parquet::WriterProperties::Builder().compression(arrow::Compression::SNAPPY)->build();
      ARROW_ASSIGN_OR_RAISE(writer_, parquet::arrow::FileWriter::Open(
                                         *schema, arrow::default_memory_pool(), pending_, snappy));
    }
    return writer_->WriteTable(*arrow::Table::Make(schema, arrays));
  }

  void drain(const arrow::Status& status) {
    if (!status.ok()) {
      throw DataError(fmt::format("Cannot write {}: {}", output_.name(), status.message()));
    }
    output_.write(std::exchange(pending_->bytes, {}));
  }

  Output& output_;
  std::shared_ptr<PendingBytes> pending_ = std::make_shared<PendingBytes>();
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
};

}  // namespace

std::unique_ptr<BlockSink> parquet_sink(Output& output) {
  return std::make_unique<ParquetSink>(output);
}

}  // namespace architope::table_detail
