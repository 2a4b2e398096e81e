#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "architope/table.h"

namespace architope::table_detail {

/// The usual spellings of a missing value, and the user's.
class MissingValues {
 public:
  explicit MissingValues(std::span<const std::string> spellings);
  /// Among labels, where "None" and "-" mean something, and "NA" may.
  [[nodiscard]] bool label(std::string_view cell) const;
  /// Among numbers, dates and times.
  [[nodiscard]] bool value(std::string_view cell) const;
  [[nodiscard]] bool code(double value, ColumnKind kind = ColumnKind::number) const;

 private:
  std::vector<std::string> spellings_;
  std::vector<double> codes_, dates_;
};

}  // namespace architope::table_detail
