#include <arrow/c/bridge.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <numeric>

#include "base/message.h"
#include "table/arrow_cells.h"
#include "table/cells.h"
#include "table/parquet_files.h"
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
      const arrow::Field& field = *rows->schema()->field(static_cast<int>(request.index));
      auto cells = to_cells(rows->column(static_cast<int>(request.index)), field, request, block);
      if (cells.status().IsOutOfMemory()) throw std::bad_alloc();
      if (!cells.ok()) {
        throw DataError(fmt::format(
            "{}, column {}: {} is not numbers, text or dates. {}", file_, quote(request.name),
            type_name(field),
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

}  // namespace

std::unique_ptr<BlockSource> open_batches(const ArrowTable& table) {
  return std::make_unique<ColumnarSource>(
      table.name(), *table.batches()->schema,
      [batches = table.batches(), at = std::size_t{0}]() mutable {
        return at < batches->all.size() ? batches->all[at++] : Batch();
      });
}

std::unique_ptr<BlockSource> open_folder(const std::filesystem::path& folder) {
  const BatchStream stream = parquet_folder(folder);
  return std::make_unique<ColumnarSource>(folder.string(), *stream.schema, stream.next);
}

std::unique_ptr<BlockSource> open_columnar(const std::shared_ptr<Input>& input) {
  const auto& file = input->name();
  arrow::ipc::IpcReadOptions serial;
  serial.use_threads = false;
  // A CSV file may begin with a column named PAR1; in Parquet a page header follows.
  if (input->starts_with("PAR1\x15") || file.ends_with(".parquet")) {
    const BatchStream stream = parquet_file(*input);
    return std::make_unique<ColumnarSource>(file, *stream.schema, stream.next);
  }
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
