#include <fmt/format.h>

#include <array>

#include "architope/table.h"
#include "table/cells.h"
#include "table/sink.h"

namespace architope {
namespace {

// Names that CSV text would belie.
constexpr std::array kOtherFormats = {".tsv",  ".gz",   ".zip",   ".xls",
                                      ".xlsx", ".json", ".arrow", ".feather"};

}  // namespace

struct TableWriter::Sink {
  table_detail::Output output;
  std::unique_ptr<table_detail::BlockSink> format;
};

TableWriter::TableWriter(const std::filesystem::path& path)
    : sink_(new Sink{table_detail::Output(path)}) {
  const auto ends_in = [&](std::string_view end) { return spells(path.extension().string(), end); };
  if (std::ranges::any_of(kOtherFormats, ends_in)) {
    throw UsageError(
        fmt::format("Cannot write {}: tables are written as .csv or .parquet.", path.string()));
  }
  sink_->format = ends_in(".parquet") ? table_detail::parquet_sink(sink_->output)
                                      : table_detail::csv_sink(sink_->output);
}

TableWriter::~TableWriter() = default;

void TableWriter::write(const std::vector<Column>& columns) {
  for (const auto& column : columns) {
    if (column.values.size() != columns[0].values.size()) {
      throw std::invalid_argument("TableWriter: the columns of a block differ in length");
    }
  }
  if (!columns.empty()) sink_->format->write(columns);
}

void TableWriter::commit() {
  sink_->format->finish();
  sink_->output.commit();
}

}  // namespace architope
