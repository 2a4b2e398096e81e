#pragma once

#include <deque>
#include <unordered_map>

#include "table/spelling.h"

namespace architope::table_detail {

/// Turns blocks of one column's cells into values. The first block that shows a spelling fixes it.
class ColumnReader {
 public:
  ColumnReader(const FileContext& context, const Request& request);
  /// Appends the cells, trimming them in place. One that cannot be read is a DataError.
  void read(Cells& cells, std::span<const std::int64_t> lines);
  /// What was read since the last call.
  Column take();

 private:
  void add_labels(const ColumnText& column);
  void add_parsed(const ColumnText& column);
  void add_value(double value, const ColumnText& column, std::size_t row);

  void note_zone(Zone zone, const ColumnText& column, std::size_t row);
  void settle_na();

  const FileContext* context_;
  const Request* request_;
  std::optional<Spelling> spelling_;
  Zone zone_ = Zone::unknown;
  bool warned_ = false;
  std::vector<double> values_;
  std::deque<std::string> labels_;  // A deque never moves the strings that `codes_` points into.
  std::unordered_map<std::string_view, double> codes_;
};

}  // namespace architope::table_detail
