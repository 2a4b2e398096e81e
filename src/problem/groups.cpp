#include "problem/groups.h"

#include <bit>
#include <unordered_map>

#include "base/random.h"

namespace architope {
namespace {

constexpr std::size_t kMostSearchedRows = 20'000, kMostStarts = 24, kMostKeyColumns = 5;
constexpr double kFewestGroups = 15, kLeastMeanSize = 1.5;
/// A column is shared if rows of one group agree in it this often.
constexpr double kShared = 0.95;

using Pairs = std::vector<std::pair<int, int>>;

std::vector<std::uint64_t> keys_of(const Tensor& x, const std::vector<int>& columns,
                                   const Rows& rows) {
  const auto cells = x.accessor<double, 2>();
  std::vector<std::uint64_t> keys(x.size(0));
  for (const int row : rows) {
    for (const int j : columns)
      keys[row] = derive_seed(keys[row], std::bit_cast<std::uint64_t>(cells[row][j]));
  }
  return keys;
}

/// Each of `rows` with the next that agrees with it in `columns`.
Pairs agreeing_pairs(const Tensor& x, const std::vector<int>& columns, Rows rows) {
  const std::vector<std::uint64_t> keys = keys_of(x, columns, rows);
  std::ranges::stable_sort(rows, {}, [&](int row) { return keys[row]; });
  Pairs pairs;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    if (keys[rows[i]] == keys[rows[i - 1]]) pairs.emplace_back(rows[i - 1], rows[i]);
  }
  return pairs;
}

double agreement(const Tensor& matrix, int column, const Pairs& pairs) {
  const auto cells = matrix.accessor<double, 2>();
  const auto agree = [&](const auto& pair) {
    const double a = cells[pair.first][column], b = cells[pair.second][column];
    return a == b || (std::isnan(a) && std::isnan(b));
  };
  return static_cast<double>(std::ranges::count_if(pairs, agree)) /
         static_cast<double>(pairs.size());
}

/// Adds to `key` the columns that most often repeat with it, until it decides several others, which
/// are then added too. `chance` is how often any two rows agree in each column. Empty on failure.
std::vector<int> closed_key(std::vector<int> key, const std::vector<int>& columns,
                            const std::vector<double>& chance, const Tensor& x, const Rows& rows) {
  while (key.size() <= kMostKeyColumns) {
    const Pairs pairs = agreeing_pairs(x, key, rows);
    if (pairs.size() < kFewestGroups) return {};
    std::vector<int> shared;
    double by_chance = 1, best_lift = 1;
    int best = -1;
    for (const int j : columns) {
      if (std::ranges::count(key, j) > 0) continue;
      const double own = agreement(x, j, pairs);
      if (own >= kShared && chance[j] < 0.75) {
        shared.push_back(j);
        by_chance *= chance[j];
      } else if (own > best_lift * chance[j] &&
                 own > chance[j] + 4 * std::sqrt(chance[j] / pairs.size())) {
        best = j;
        best_lift = own / chance[j];
      }
    }
    if (shared.size() + key.size() >= 3 && by_chance < 0.15) {
      key.insert(key.end(), shared.begin(), shared.end());
      return key;
    }
    if (best < 0) return {};
    key.push_back(best);
  }
  return {};
}

}  // namespace

std::optional<Groups> find_groups(const std::vector<Input>& inputs, const Dataset& data,
                                  const Rows& rows) {
  // In random order, or neighbours in a sorted file would pass for a group.
  Rows sample = sample_rows(rows, kMostSearchedRows, 0);
  Random(0).shuffle(sample);
  Pairs strangers;
  for (std::size_t i = 1; i < sample.size(); ++i) strangers.emplace_back(sample[i - 1], sample[i]);
  std::vector<int> columns = those_where(indices(std::ssize(inputs)), [&](int j) {
    return inputs[j].kind != ColumnKind::date && !inputs[j].words;
  });
  std::vector<double> chance(inputs.size());
  for (const int j : columns)
    chance[j] = agreement(data.x, j, strangers) + 1.0 / static_cast<double>(sample.size());
  std::ranges::stable_sort(columns, {}, [&](int j) { return chance[j]; });

  std::size_t starts = 0;
  for (const int start : columns) {
    // Where nearly every value is new, most rows cannot be in groups.
    if (rows.size() == sample.size() &&
        4 * agreeing_pairs(data.x, {start}, sample).size() < sample.size())
      continue;
    if (starts++ == kMostStarts) break;
    std::vector<int> key = closed_key({start}, columns, chance, data.x, sample);
    if (key.empty()) continue;
    const Pairs pairs = agreeing_pairs(data.x, key, rows);
    const auto size = static_cast<double>(rows.size()),
               count = size - static_cast<double>(pairs.size());
    if (count < kFewestGroups || size < kLeastMeanSize * count) continue;
    std::ranges::sort(key);
    Groups groups{keys_of(data.x, key, rows), key};
    for (const int j : key) {
      if (inputs[j].kind == ColumnKind::category &&
          agreeing_pairs(
              data.x, {j}, those_where(rows, [x = data.x.accessor<double, 2>(), j](int row) {
                return x[row][j] >= 0;
              })).size() <= pairs.size())
        groups.label = j;
    }
    groups.copies = size < 3 * count && agreement(data.y, 0, pairs) >= kShared &&
                    agreement(data.y, 0, strangers) < 0.5;
    return groups;
  }
  return {};
}

void limit_dominant_groups(std::span<const std::uint64_t> keys, const Rows& rows,
                           std::vector<double>& weights) {
  std::unordered_map<std::uint64_t, double> sizes;
  for (const int row : rows) ++sizes[keys[row]];
  std::vector<double> counts;
  counts.reserve(sizes.size());
  for (const auto& [key, size] : sizes) counts.push_back(size);
  const Distribution all(std::move(counts));
  const double others = static_cast<double>(rows.size()) - all.quantile(1),
               most = std::max(3 * all.quantile(0.75), others / 20);
  if (all.quantile(1) <= most) return;
  weights.resize(keys.size(), 1);
  for (const int row : rows) weights[row] *= std::min(1.0, most / sizes[keys[row]]);
}

Groups labelled_groups(const Dataset& data, int column) {
  const Rows rows = all_rows(data.rows());
  Groups groups{keys_of(data.x, {column}, rows), {column}, column};
  // Rare labels share one code, and no group.
  const auto x = data.x.accessor<double, 2>();
  for (const int row : rows) groups.keys[row] = x[row][column] >= 0 ? groups.keys[row] : row;
  return groups;
}

}  // namespace architope
