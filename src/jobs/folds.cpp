#include "jobs/folds.h"

#include <bit>
#include <random>
#include <set>

#include "base/random.h"

namespace architope {
namespace {

/// NumPy's `RandomState(seed).permutation(size)`.
Rows numpy_permutation(std::size_t size, std::uint32_t seed) {
  std::mt19937 words(seed);  // NOLINT(bugprone-random-generator-seed): it has to repeat.
  Rows order = all_rows(size);
  for (std::uint32_t i = size; i-- > 1;) {
    const std::uint32_t mask = std::bit_ceil(i + 1) - 1;
    std::uint32_t j = words() & mask;
    while (j > i) j = words() & mask;
    std::swap(order[i], order[j]);
  }
  return order;
}

Folds folds_from(const Rows& rows, const std::vector<int>& fold_of, int count) {
  Folds folds;
  for (int k = 0; k < count; ++k) {
    Fold fold;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      (fold_of[i] == k ? fold.held : fold.train).push_back(rows[i]);
    }
    if (fold.held.empty() || fold.train.empty()) continue;
    folds.push_back(std::make_shared<Fold>(std::move(fold)));
  }
  return folds;
}

}  // namespace

Fold random_split(const Rows& rows, double share, std::uint32_t seed) {
  const auto held = static_cast<std::size_t>(std::ceil(share * static_cast<double>(rows.size())));
  Fold fold;
  for (const auto i : numpy_permutation(rows.size(), seed)) {
    (fold.held.size() < held ? fold.held : fold.train).push_back(rows[i]);
  }
  return fold;
}

Folds shuffled_folds(const Rows& rows, int count, std::uint32_t seed) {
  const Rows order = numpy_permutation(rows.size(), seed);
  std::vector<int> fold_of(rows.size());
  for (std::size_t k = 0, at = 0; k < count; ++k) {
    const std::size_t end = at + rows.size() / count + (k < rows.size() % count ? 1 : 0);
    for (; at < end; ++at) fold_of[order[at]] = static_cast<int>(k);
  }
  return folds_from(rows, fold_of, count);
}

Folds grouped_folds(const Rows& rows, std::span<const std::uint64_t> keys, int count,
                    std::uint64_t seed, const Tensor& classes) {
  std::vector<std::pair<std::uint64_t, int>> order(rows.size());
  for (int i = 0; i < rows.size(); ++i) order[i] = {derive_seed(seed, keys[rows[i]]), i};
  std::ranges::sort(order);
  std::vector<int> fold_of(rows.size());
  const auto class_of =
      classes.defined() ? to_vector<int>(take_rows(classes, rows)) : std::vector<int>(rows.size());
  std::vector<std::size_t> sizes(count);
  std::map<std::pair<int, int>, std::size_t> of_class;  // By class and fold.
  const std::vector<int> folds = indices(count);
  for (int i = 0, fold = 0; i < order.size(); ++i) {
    const int own = class_of[order[i].second];
    if (i > 0 && order[i].first != order[i - 1].first)
      fold = std::ranges::min(folds, {},
                              [&](int k) { return std::pair(of_class[{own, k}], sizes[k]); });
    fold_of[order[i].second] = fold;
    ++of_class[{own, fold}];
    ++sizes[fold];
  }
  return folds_from(rows, fold_of, count);
}

Folds numbered_folds(const Rows& rows, std::span<const int> numbers) {
  std::vector<int> fold_of;
  fold_of.reserve(rows.size());
  for (const int row : rows) fold_of.push_back(numbers[row]);
  return folds_from(rows, fold_of, std::ranges::max(fold_of) + 1);
}

Folds of_new_groups(const Folds& folds, std::span<const std::uint64_t> keys, std::uint64_t seed) {
  if (keys.empty()) return folds;
  Folds apart;
  for (std::uint64_t k = 0; k < folds.size(); ++k) {
    const Fold& whole = *folds[k];
    std::set<std::uint64_t> earlier, held;
    for (const int row : whole.train) earlier.insert(keys[row]);
    for (const int row : whole.held) {
      if (!earlier.contains(keys[row]) || derive_seed(seed, keys[row]) % 3 == k % 3)
        held.insert(keys[row]);
    }
    Fold fold{those_where(whole.train, [&](int row) { return !held.contains(keys[row]); }),
              those_where(whole.held, [&](int row) { return held.contains(keys[row]); })};
    if (!fold.train.empty() && !fold.held.empty())
      apart.push_back(std::make_shared<Fold>(std::move(fold)));
  }
  return apart;
}

Fold latest_split(const Rows& rows, std::span<const double> times, double share) {
  std::vector<double> values;
  values.reserve(rows.size());
  for (const auto row : rows) values.push_back(times[row]);
  const Distribution sorted(std::move(values));
  double cut = sorted.quantile(1 - share);
  if (cut == sorted.quantile(0)) cut = std::nextafter(cut, INFINITY);
  Fold fold;
  for (const auto row : rows) (times[row] >= cut ? fold.held : fold.train).push_back(row);
  return fold;
}

Folds forward_folds(const Rows& rows, std::span<const double> times, int count) {
  Folds folds;
  for (int k = 0; k < count; ++k) {
    Fold fold = latest_split(k == 0 ? rows : folds.back()->train, times, 1.0 / (2 * count - k));
    if (fold.held.empty() || fold.train.empty()) break;
    folds.push_back(std::make_shared<Fold>(std::move(fold)));
  }
  return folds;
}

std::vector<std::uint64_t> duplicate_keys(const Tensor& x) {
  std::vector<std::uint64_t> keys(x.size(0));
  for (std::size_t row = 0; row < keys.size(); ++row) keys[row] = hash_row(x, row);
  return keys;
}

}  // namespace architope
