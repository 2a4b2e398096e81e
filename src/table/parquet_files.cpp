#include "table/parquet_files.h"

#include <arrow/array/builder_primitive.h>
#include <arrow/array/util.h>
#include <arrow/compute/cast.h>
#include <arrow/scalar.h>
#include <arrow/util/key_value_metadata.h>
#include <arrow/util/uri.h>
#include <fmt/format.h>
#include <parquet/arrow/reader.h>

#include <nlohmann/json.hpp>
#include <ranges>

#include "architope/error.h"
#include "table/cells.h"

namespace architope::table_detail {
namespace {

using Columns = arrow::Result<std::shared_ptr<arrow::Array>>;

// Parquet reports some faults by status and others by exception.
template <typename Action>
auto without_exceptions(const Action& action) -> decltype(action()) {
  try {
    return action();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    return arrow::Status::Invalid(error.what());
  }
}

/// `stream` with one more column, which `make` gives for so many further rows.
BatchStream with_column(const BatchStream& stream, const std::shared_ptr<arrow::Field>& field,
                        const std::function<Columns(std::int64_t)>& make) {
  if (!stream.schema->GetAllFieldIndices(field->name()).empty()) return stream;
  const int last = stream.schema->num_fields();
  return {stream.schema->AddField(last, field).ValueOrDie(),
          [=]() -> arrow::Result<std::shared_ptr<arrow::RecordBatch>> {
            ARROW_ASSIGN_OR_RAISE(auto batch, stream.next());
            if (!batch) return batch;
            ARROW_ASSIGN_OR_RAISE(const auto column, make(batch->num_rows()));
            return batch->AddColumn(last, field, column);
          }};
}

BatchStream with_range_index(BatchStream stream, const parquet::FileMetaData& file) {
  const auto& notes = file.key_value_metadata();
  const auto pandas =
      nlohmann::json::parse(notes ? notes->Get("pandas").ValueOr("") : "", nullptr, false);
  if (!pandas.is_object()) return stream;
  for (const auto& index : pandas.value("index_columns", nlohmann::json::array())) {
    if (!index.is_object() || !index.value("name", nlohmann::json()).is_string()) continue;
    const double start = index.at("start"), step = index.at("step"), stop = index.at("stop");
    // Another program may have dropped rows since, and kept the note.
    if (std::ceil((stop - start) / step) != static_cast<double>(file.num_rows())) continue;
    stream = with_column(stream, arrow::field(index["name"].get<std::string>(), arrow::float64()),
                         [next = start, step](std::int64_t rows) mutable -> Columns {
                           arrow::DoubleBuilder values;
                           for (; rows > 0; --rows, next += step)
                             ARROW_RETURN_NOT_OK(values.Append(next));
                           return values.Finish();
                         });
  }
  return stream;
}

/// Without the hidden files and notes that writers leave beside them.
std::vector<std::filesystem::path> data_files(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  for (std::filesystem::recursive_directory_iterator at(folder), end; at != end; ++at) {
    const std::string name = at->path().filename();
    if (name == "_delta_log" || name == ".hoodie") {
      throw DataError(fmt::format(
          "{} has a log, and may hold files of deleted rows. Export the table as plain Parquet.",
          folder.string()));
    }
    if (name.starts_with('.') || (name.starts_with('_') && !name.contains('='))) {
      at.disable_recursion_pending();
    } else if (at->is_regular_file()) {
      files.push_back(at->path());
    }
  }
  std::ranges::sort(files);
  return files;
}

BatchStream folder_member(const std::filesystem::path& folder, const std::filesystem::path& path) {
  Input input(path);
  if (!input.starts_with("PAR1")) {
    throw DataError(fmt::format(
        "Cannot read the folder {}: {} is no Parquet file. Name one file, or move that one out.",
        folder.string(), path.filename().string()));
  }
  BatchStream stream = parquet_file(input);
  for (const std::string name : path.parent_path().lexically_relative(folder)) {
    const auto equals = name.find('=');
    if (equals == name.npos) continue;
    std::string value = arrow::util::UriUnescape(name.substr(equals + 1));
    if (value == "__HIVE_DEFAULT_PARTITION__") value.clear();
    stream = with_column(
        stream, arrow::field(arrow::util::UriUnescape(name.substr(0, equals)), arrow::utf8()),
        [value](std::int64_t rows) {
          return arrow::MakeArrayFromScalar(arrow::StringScalar(value), rows);
        });
  }
  return stream;
}

/// Types that hold those of every file, as float64 holds integers.
std::shared_ptr<arrow::Schema> shared_schema(const std::filesystem::path& folder,
                                             const std::vector<std::filesystem::path>& files) {
  std::shared_ptr<arrow::Schema> all = folder_member(folder, files[0]).schema;
  for (const auto& file : files | std::views::drop(1)) {
    const auto own = folder_member(folder, file).schema;
    const auto both = arrow::UnifySchemas({all, own}, arrow::Field::MergeOptions::Permissive());
    if (!both.ok() || !std::ranges::is_permutation(own->field_names(), all->field_names())) {
      throw DataError(
          fmt::format("{} has other columns or types than {}. Give all files the same. {}",
                      file.string(), files[0].string(), both.status().message()));
    }
    all = *both;
  }
  return all;
}

}  // namespace

BatchStream parquet_file(Input& input) {
  return checked(
      without_exceptions([&]() -> arrow::Result<BatchStream> {
        parquet::ReaderProperties bytes;
        bytes.enable_buffered_stream();
        bytes.set_page_checksum_verification(true);
        parquet::ArrowReaderProperties rows;
        rows.set_pre_buffer(false);  // It would hold the whole file.
        // Nanoseconds run out in 2262.
        rows.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
        rows.set_arrow_extensions_enabled(true);
        parquet::arrow::FileReaderBuilder builder;
        ARROW_RETURN_NOT_OK(builder.Open(input.random_access(), bytes));
        const auto file = builder.raw_reader()->metadata();
        rows.set_batch_size(block_rows(file->num_columns()));
        ARROW_ASSIGN_OR_RAISE(const std::shared_ptr reader, builder.properties(rows)->Build());
        ARROW_ASSIGN_OR_RAISE(const std::shared_ptr batches, reader->GetRecordBatchReader());
        const auto next = [reader, batches] {
          return without_exceptions([&] { return batches->Next(); });
        };
        return with_range_index({batches->schema(), next}, *file);
      }),
      input.name());
}

BatchStream parquet_folder(const std::filesystem::path& folder) {
  const std::vector<std::filesystem::path> files = data_files(folder);
  if (files.empty())
    throw DataError(fmt::format("{} is a folder with no file in it.", folder.string()));
  const std::shared_ptr<arrow::Schema> schema = shared_schema(folder, files);
  return {schema,
          [folder, files, schema, own = folder_member(folder, files[0]),
           at = std::size_t{0}]() mutable -> arrow::Result<std::shared_ptr<arrow::RecordBatch>> {
            ARROW_ASSIGN_OR_RAISE(auto batch, own.next());
            while (!batch && ++at < files.size()) {
              own = folder_member(folder, files[at]);
              ARROW_ASSIGN_OR_RAISE(batch, own.next());
            }
            if (!batch) return batch;
            arrow::ArrayVector columns;
            for (const auto& field : schema->fields()) {
              const auto column = batch->GetColumnByName(field->name());
              if (!column) return arrow::Status::Invalid("a file has changed while it was read");
              ARROW_ASSIGN_OR_RAISE(columns.emplace_back(),
                                    arrow::compute::Cast(*column, field->type()));
            }
            return arrow::RecordBatch::Make(schema, batch->num_rows(), columns);
          }};
}

}  // namespace architope::table_detail
