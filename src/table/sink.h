#pragma once

#include <memory>
#include <vector>

#include "architope/table.h"
#include "table/output.h"

namespace architope::table_detail {

/// A file format, written block by block to an Output that outlives it.
class BlockSink {
 public:
  virtual ~BlockSink() = default;
  virtual void write(const std::vector<Column>& columns) = 0;
  virtual void finish() {}
};

std::unique_ptr<BlockSink> csv_sink(Output& output);
std::unique_ptr<BlockSink> parquet_sink(Output& output);

}  // namespace architope::table_detail
