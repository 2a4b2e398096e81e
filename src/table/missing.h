#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace architope::table_detail {

/// The usual spellings of a missing value, and the user's.
class MissingValues {
 public:
  explicit MissingValues(std::span<const std::string> spellings);
  /// Among labels, where "None" and "-" mean something.
  [[nodiscard]] bool label(std::string_view cell) const;
  /// Among numbers, dates and times.
  [[nodiscard]] bool value(std::string_view cell) const;
  [[nodiscard]] bool code(double number) const;

 private:
  std::vector<std::string> spellings_;
  std::vector<double> codes_;
};

struct SuspectedCode {
  double value = 0;
  std::int64_t count = 0;
};

/// A frequent value other than 0, and not among `genuine`, far outside the rest of `values`.
std::optional<SuspectedCode> suspect_code(std::span<const double> values,
                                          std::span<const std::string> genuine);

}  // namespace architope::table_detail
