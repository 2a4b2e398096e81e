#pragma once

#include "architope/schema.h"
#include "nn/tensors.h"

namespace architope {

/// What a model stores of the data is pooled over at least this many rows.
inline constexpr int kPooledRows = 3;

inline bool has_directions(const std::vector<Input>& inputs) {
  return std::ranges::any_of(inputs, [](const Input& input) { return input.direction != 0; });
}

/// For a table of other targets, which need not keep them.
inline std::vector<Input> without_directions(std::vector<Input> inputs) {
  for (Input& input : inputs) input.direction = 0;
  return inputs;
}

/// One column of a contiguous float64 matrix, at `rows`.
inline std::vector<double> column_at(const Tensor& matrix, int column, const Rows& rows) {
  const double* data = matrix.data_ptr<double>() + column;
  const std::int64_t width = matrix.size(1);
  std::vector<double> values(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) values[i] = data[rows[i] * width];
  return values;
}

/// The columns of `y`, held within five times the span of their middle nine tenths, so that a few
/// wild values cannot set their scale.
Tensor tamed(const Tensor& y);

/// A mean and a standard deviation, rounded to about a sixteenth of the latter. The exact means of
/// a table and of its parts would give away a row that is in none of the parts.
std::pair<double, double> coarsened(double mean, double deviation);

/// The values that are present, in order.
class Distribution {
 public:
  explicit Distribution(std::vector<double> values);

  [[nodiscard]] const std::vector<double>& sorted() const { return sorted_; }
  [[nodiscard]] bool has_missing() const { return has_missing_; }
  /// A value of the sample; 0 if it is empty.
  [[nodiscard]] double quantile(double level) const;
  /// The mean of `kPooledRows` values around that: a quantile that a model may store.
  [[nodiscard]] double pooled(double level) const;
  [[nodiscard]] double mean() const;
  [[nodiscard]] double deviation() const;
  [[nodiscard]] double skewness() const;
  /// Each distinct value, and how often it occurs.
  [[nodiscard]] std::vector<std::pair<double, std::int64_t>> counts() const;

 private:
  [[nodiscard]] double moment(int order) const;
  std::vector<double> sorted_;
  bool has_missing_;
};

}  // namespace architope
