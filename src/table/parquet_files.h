#pragma once

#include <arrow/record_batch.h>

#include <functional>

#include "table/input.h"

namespace architope::table_detail {

/// A table as Arrow gives it.
struct BatchStream {
  std::shared_ptr<arrow::Schema> schema;
  std::function<arrow::Result<std::shared_ptr<arrow::RecordBatch>>()> next;  ///< Null at the end.
};

/// A named index that pandas stored as a range becomes a column.
BatchStream parquet_file(Input& input);

/// The files under `folder`, in the order of their paths. A folder such as shop=3 gives a column.
BatchStream parquet_folder(const std::filesystem::path& folder);

}  // namespace architope::table_detail
