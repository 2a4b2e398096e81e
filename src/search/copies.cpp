#include "search/copies.h"

#include "kernels/random.h"

namespace architope {
namespace {

constexpr double kCells = 256, kManyRecords = 100;

using Keyed = std::vector<std::pair<std::uint64_t, int>>;  ///< Keys with their rows.

/// For each column, the width of the cells in which values count as equal; 0 for no rounding.
std::vector<double> cell_widths(const Tensor& matrix, const Rows& rows) {
  const Tensor sample = take_rows(matrix, sample_rows(rows, 2000, 0));
  std::vector<double> widths;
  for (int j = 0; j < sample.size(1); ++j) {
    const Distribution values(to_vector<double>(sample.select(1, j)));
    widths.push_back((values.quantile(0.99) - values.quantile(0.01)) / kCells);
  }
  return widths;
}

/// Mixes into each key the cell that its row lies in. A column of infinite width is left out.
void add_cells(const Tensor& matrix, const std::vector<double>& widths, Keyed& keyed) {
  const auto values = matrix.accessor<double, 2>();
  std::vector<double> cell(widths.size());
  for (auto& [key, row] : keyed) {
    for (int j = 0; j < widths.size(); ++j) {
      cell[j] = widths[j] > 0 ? std::floor(values[row][j] / widths[j] + 0.5) : values[row][j];
    }
    key =
        hash_bytes({reinterpret_cast<const char*>(cell.data()), cell.size() * sizeof(double)}, key);
  }
}

/// Sorts `keyed` too.
double count_distinct(Keyed& keyed) {
  std::ranges::sort(keyed);
  double count = 0;
  for (std::size_t i = 0; i < keyed.size(); ++i) {
    count += static_cast<int>(i == 0 || keyed[i].first != keyed[i - 1].first);
  }
  return count;
}

/// The most distinct values that a column of numbers has, in a sample of `rows`.
double finest(const std::vector<Input>& inputs, const Tensor& x, const Rows& rows) {
  const Rows sample = sample_rows(rows, 2000, 0);
  std::size_t most = 0;
  for (int j = 0; j < inputs.size(); ++j) {
    if (inputs[j].kind == ColumnKind::number)
      most = std::max(most, Distribution(column_at(x, j, sample)).counts().size());
  }
  return static_cast<double>(most);
}

}  // namespace

std::vector<std::uint64_t> copy_keys(const std::vector<Input>& inputs, const Tensor& x,
                                     const Tensor& y, const Rows& rows) {
  std::vector<double> rounded = cell_widths(x.slice(1, 0, std::ssize(inputs)), rows),
                      dateless = rounded;
  for (std::size_t j = 0; j < inputs.size(); ++j) {
    if (inputs[j].kind != ColumnKind::number) dateless[j] = rounded[j] = 0;
    if (inputs[j].kind == ColumnKind::date) dateless[j] = INFINITY;
  }
  const std::vector<double> targets = cell_widths(y, rows);
  const std::pair<std::vector<double>, std::vector<double>> loosest_first[] = {
      {dateless, targets},
      {rounded, targets},
      {std::vector<double>(inputs.size()), std::vector<double>(y.size(1))}};

  std::vector<std::uint64_t> keys(x.size(0));
  for (const auto& [x_widths, y_widths] : loosest_first) {
    Keyed keyed;
    keyed.reserve(rows.size());
    for (const int row : rows) keyed.emplace_back(0, row);
    add_cells(x, x_widths, keyed);
    Keyed whole = keyed;
    add_cells(y, y_widths, whole);
    // Records that recur all the time are a price list, say, and will come again, unless they are
    // many and a fine measurement tells them apart.
    const double records = count_distinct(whole);
    const bool exact = &x_widths == &loosest_first[2].first;
    if (3 * records < rows.size() && !(exact && records >= kManyRecords &&
                                       2 * finest(inputs, x, rows) >= std::min(records, 1000.0)))
      continue;
    if (records > 1.5 * count_distinct(keyed)) continue;
    for (std::size_t i = 0; i < whole.size(); ++i) {
      const auto [key, row] = whole[i];
      const bool copy = i > 0 && key == whole[i - 1].first;
      keys[row] =
          copy ? keys[whole[i - 1].second] : derive_seed(hash_row(x, row), hash_row(y, row));
    }
    return keys;
  }
  for (const int row : rows) keys[row] = row;
  return keys;
}

}  // namespace architope
