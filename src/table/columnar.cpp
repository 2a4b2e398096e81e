#include <arrow/array.h>
#include <arrow/array/builder_binary.h>
#include <arrow/c/bridge.h>
#include <arrow/compute/cast.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <parquet/arrow/reader.h>

#include <cmath>
#include <functional>
#include <numeric>

#include "base/message.h"
#include "table/cells.h"
#include "table/input.h"
#include "table/source.h"

namespace architope {

struct ArrowTable::Batches {
  std::shared_ptr<arrow::Schema> schema;
  arrow::RecordBatchVector all;
};

ArrowTable::ArrowTable(ArrowArrayStream* stream, std::string name) : name_(std::move(name)) {
  const auto reader = table_detail::checked(arrow::ImportRecordBatchReader(stream), name_);
  batches_ = std::make_shared<Batches>(reader->schema(),
                                       table_detail::checked(reader->ToRecordBatches(), name_));
}

std::int64_t ArrowTable::rows() const {
  std::int64_t count = 0;
  for (const auto& batch : batches_->all) count += batch->num_rows();
  return count;
}

}  // namespace architope

namespace architope::table_detail {
namespace {

using Batch = std::shared_ptr<arrow::RecordBatch>;

ColumnKind kind_of(arrow::Type::type type) {
  if (arrow::is_numeric(type) || arrow::is_decimal(type) || type == arrow::Type::DURATION)
    return ColumnKind::number;
  if (arrow::is_time(type)) return ColumnKind::time;
  return arrow::is_date(type) || type == arrow::Type::TIMESTAMP ? ColumnKind::date
                                                                : ColumnKind::category;
}

// Dates, times and durations as seconds.
arrow::Result<std::vector<double>> to_values(std::shared_ptr<arrow::Array> array) {
  const auto type = array->type();
  const double seconds = type->id() == arrow::Type::DATE32 ? 86400 : 1;
  double ticks = type->id() == arrow::Type::DATE64 ? 1000 : 1;
  if (type->id() == arrow::Type::TIMESTAMP) {
    ticks = std::pow(1000, +static_cast<const arrow::TimestampType&>(*type).unit());
  } else if (arrow::is_time(type->id())) {
    ticks = std::pow(1000, +static_cast<const arrow::TimeType&>(*type).unit());
  } else if (type->id() == arrow::Type::DURATION) {
    ticks = std::pow(1000, +static_cast<const arrow::DurationType&>(*type).unit());
  }
  if (kind_of(type->id()) != ColumnKind::number || type->id() == arrow::Type::DURATION) {
    const auto integer = type->bit_width() == 32 ? arrow::int32() : arrow::int64();
    ARROW_ASSIGN_OR_RAISE(array, array->View(integer));
  }
  const auto rounding = arrow::compute::CastOptions::Unsafe();
  ARROW_ASSIGN_OR_RAISE(array, arrow::compute::Cast(*array, arrow::float64(), rounding));
  std::vector<double> values;
  values.reserve(array->length());
  for (const auto value : static_cast<const arrow::DoubleArray&>(*array)) {
    values.push_back(value.value_or(kMissing) * seconds / ticks);
  }
  return values;
}

arrow::Result<std::shared_ptr<arrow::Array>> to_text(const arrow::Array& array) {
  if (array.type_id() != arrow::Type::DOUBLE)
    return arrow::compute::Cast(array, arrow::large_utf8());
  // Arrow would write the identifier 123456789012 with an exponent.
  arrow::LargeStringBuilder text;
  for (const auto value : static_cast<const arrow::DoubleArray&>(array)) {
    ARROW_RETURN_NOT_OK(text.Append(value ? fmt::format("{}", *value) : ""));
  }
  return text.Finish();
}

// Values where the type is the kind asked for. Otherwise text, to be read as that of a CSV file is.
arrow::Result<Cells> to_cells(std::shared_ptr<arrow::Array> array, const Request& request,
                              Block& block) {
  if (array->type_id() == arrow::Type::DICTIONARY) {
    const auto& coded = static_cast<const arrow::DictionaryArray&>(*array);
    auto values = coded.dictionary();
    // Arrow cannot look up views of strings, which polars uses.
    if (values->type_id() == arrow::Type::STRING_VIEW) {
      ARROW_ASSIGN_OR_RAISE(values, to_text(*values));
    }
    const arrow::DictionaryArray plain(arrow::dictionary(coded.indices()->type(), values->type()),
                                       coded.indices(), values);
    ARROW_ASSIGN_OR_RAISE(array, arrow::compute::Cast(plain, values->type()));
  }
  Cells cells;
  const auto kind = kind_of(array->type_id());
  const auto asked = request.target && !request.kind ? ColumnKind::number : request.kind;
  const bool open = !asked && arrow::is_integer(array->type_id());  // Codes or dates, maybe.
  if (kind != ColumnKind::category && kind == asked.value_or(kind) && !open) {
    cells.kind = kind;
    ARROW_ASSIGN_OR_RAISE(cells.values, to_values(array));
    return cells;
  }
  ARROW_ASSIGN_OR_RAISE(array, to_text(*array));
  block.owners.push_back(array);
  for (const auto cell : static_cast<const arrow::LargeStringArray&>(*array)) {
    cells.text.push_back(cell.value_or(""));
  }
  return cells;
}

class ColumnarSource : public BlockSource {
 public:
  ColumnarSource(std::string file, const arrow::Schema& schema,
                 std::function<arrow::Result<Batch>()> read)
      : file_(std::move(file)), read_(std::move(read)) {
    for (const auto& field : schema.fields()) {
      const bool pandas_index = field->name().starts_with("__index_level_");
      names.emplace_back(pandas_index ? "" : trim(field->name()));
    }
  }

  std::optional<Block> next(std::span<const Request> requests) override {
    while (!batch_ || batch_->num_rows() == 0) {
      batch_ = checked(read_(), file_);
      if (!batch_ || names.empty()) return std::nullopt;
      check(batch_->ValidateFull(), file_);
    }
    const auto rows = batch_->Slice(0, block_rows(names.size()));
    batch_ = batch_->Slice(rows->num_rows());
    Block block;
    block.lines.resize(rows->num_rows());
    std::iota(block.lines.begin(), block.lines.end(), rows_read_ + 1);
    rows_read_ += rows->num_rows();
    for (const auto& request : requests) {
      const auto array = rows->column(request.index);
      auto cells = to_cells(array, request, block);
      if (!cells.ok()) {
        throw DataError(fmt::format(
            "{}, column {}: {} is not numbers, text or dates. {}", file_, quote(request.name),
            array->type()->ToString(),
            request.kind ? "Save it as one of those." : message("Leave it out with --drop.")));
      }
      block.columns.push_back(cells.MoveValueUnsafe());
    }
    return block;
  }

 private:
  std::string file_;
  std::function<arrow::Result<Batch>()> read_;  // Null at the end.
  Batch batch_;
  std::int64_t rows_read_ = 0;
};

// Parquet reports some faults by status and others by exception.
template <typename Action>
auto without_exceptions(const Action& action) -> decltype(action()) {
  try {
    return action();
  } catch (const std::exception& error) {
    return arrow::Status::Invalid(error.what());
  }
}

std::unique_ptr<BlockSource> open_parquet(Input& input) {
  const auto& file = input.name();
  parquet::ReaderProperties bytes;
  bytes.enable_buffered_stream();
  parquet::ArrowReaderProperties rows;
  rows.set_pre_buffer(false);  // It would hold the whole file.
  parquet::arrow::FileReaderBuilder builder;
  check(builder.Open(input.random_access(), bytes), file);
  rows.set_batch_size(block_rows(builder.raw_reader()->metadata()->num_columns()));
  const std::shared_ptr reader =
      checked(without_exceptions([&] { return builder.properties(rows)->Build(); }), file);
  const std::shared_ptr batches =
      checked(without_exceptions([&] { return reader->GetRecordBatchReader(); }), file);
  return std::make_unique<ColumnarSource>(file, *batches->schema(), [reader, batches] {
    return without_exceptions([&] { return batches->Next(); });
  });
}

}  // namespace

std::unique_ptr<BlockSource> open_batches(const ArrowTable& table) {
  return std::make_unique<ColumnarSource>(
      table.name(), *table.batches()->schema,
      [batches = table.batches(), at = std::size_t{0}]() mutable {
        return at < batches->all.size() ? batches->all[at++] : Batch();
      });
}

std::unique_ptr<BlockSource> open_columnar(const std::shared_ptr<Input>& input) {
  const auto& file = input->name();
  arrow::ipc::IpcReadOptions serial;
  serial.use_threads = false;
  // A CSV file may begin with a column named PAR1; in Parquet a page header follows.
  if (input->starts_with("PAR1\x15") || file.ends_with(".parquet")) return open_parquet(*input);
  if (input->starts_with({"ARROW1\0", 7})) {
    const auto reader =
        checked(arrow::ipc::RecordBatchFileReader::Open(input->random_access(), serial), file);
    return std::make_unique<ColumnarSource>(file, *reader->schema(), [reader, at = 0]() mutable {
      return at < reader->num_record_batches() ? reader->ReadRecordBatch(at++) : Batch();
    });
  }
  if (input->starts_with("\xFF\xFF\xFF\xFF")) {
    const auto reader = checked(arrow::ipc::RecordBatchStreamReader::Open(input, serial), file);
    return std::make_unique<ColumnarSource>(file, *reader->schema(),
                                            [reader] { return reader->Next(); });
  }
  return nullptr;
}

}  // namespace architope::table_detail
