#include "problem/copies.h"

#include "base/random.h"

namespace architope {
namespace {

constexpr double kCells = 256, kManyRecords = 100;

using Keyed = std::vector<std::pair<std::uint64_t, int>>;  ///< Keys with their rows.

/// How closely rows must agree: the widths of the cells of each input and target.
struct Tolerance {
  std::vector<double> x, y;
  bool exact = false;
};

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

/// Whether there are many `records`, and a column of numbers has about as many values.
bool are_finely_measured(double records, const std::vector<Input>& inputs, const Tensor& x,
                         const Rows& rows) {
  const Rows sample = sample_rows(rows, 2000, 0);
  return records >= kManyRecords && std::ranges::any_of(indices(std::ssize(inputs)), [&](int j) {
           return inputs[j].kind == ColumnKind::number &&
                  2 * Distribution(column_at(x, j, sample)).counts().size() >=
                      std::min(records, 1000.0);
         });
}

/// Whether rows of one key, which lie side by side, differ in their first target at least a
/// twentieth as often as any two rows do. Copies never would.
bool repeats_differ(const Keyed& keyed, const Tensor& y, const Rows& rows) {
  double by_chance = 1, repeats = 0, differing = 0;
  for (const auto& [value, count] : Distribution(column_at(y, 0, rows)).counts())
    by_chance -= std::pow(static_cast<double>(count) / static_cast<double>(rows.size()), 2);
  const auto targets = y.accessor<double, 2>();
  for (std::size_t i = 1; i < keyed.size(); ++i) {
    if (keyed[i].first != keyed[i - 1].first) continue;
    ++repeats;
    if (targets[keyed[i].second][0] != targets[keyed[i - 1].second][0]) ++differing;
  }
  return 20 * differing > by_chance * repeats;
}

std::array<Tolerance, 3> loosest_first(const std::vector<Input>& inputs, const Tensor& x,
                                       const Tensor& y, const Rows& rows) {
  Tolerance rounded{cell_widths(x.slice(1, 0, std::ssize(inputs)), rows), cell_widths(y, rows)};
  Tolerance dateless = rounded;
  for (std::size_t j = 0; j < inputs.size(); ++j) {
    if (inputs[j].kind != ColumnKind::number) dateless.x[j] = rounded.x[j] = 0;
    if (inputs[j].kind == ColumnKind::date) dateless.x[j] = INFINITY;
  }
  const Tolerance exact{std::vector<double>(inputs.size()), std::vector<double>(y.size(1)), true};
  return {dateless, rounded, exact};
}

}  // namespace

std::vector<std::uint64_t> copy_keys(const std::vector<Input>& inputs, const Tensor& x,
                                     const Tensor& y, const Rows& rows, bool coarse) {
  std::vector<std::uint64_t> keys(x.size(0));
  for (const Tolerance& tolerance : loosest_first(inputs, x, y, rows)) {
    Keyed keyed;
    keyed.reserve(rows.size());
    for (const int row : rows) keyed.emplace_back(0, row);
    add_cells(x, tolerance.x, keyed);
    Keyed whole = keyed;
    // Equal inputs that were parted by their class would each be predicted from the other class.
    if (!coarse) add_cells(y, tolerance.y, whole);
    const double records = count_distinct(whole);
    const bool targets_vary =
        coarse ? repeats_differ(whole, y, rows) : records > 1.5 * count_distinct(keyed);
    // Records that recur all the time are a price list, say, and will come again.
    const bool recur = 3 * records < rows.size() &&
                       !(tolerance.exact && are_finely_measured(records, inputs, x, rows));
    if (targets_vary || recur) continue;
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
