#include "features/drift.h"

#include <fmt/ranges.h>

#include "base/text.h"

namespace architope {
namespace {

constexpr int kCells = 10;
/// A column has moved if this share of its rows, beyond what chance explains, lies in other cells.
constexpr double kMovedShare = 0.25;

std::size_t cell_of_value(const Input& input, double value) {
  return std::isnan(value) ? input.cuts.size() + 1
                           : std::ranges::upper_bound(input.cuts, value) - input.cuts.begin();
}

std::vector<double> cuts_for(const Input& input, const Distribution& values) {
  std::vector<double> cuts;
  if (input.kind == ColumnKind::category) {
    auto counts = values.counts();
    std::ranges::stable_sort(counts, std::greater(), [](const auto& own) { return own.second; });
    counts.resize(std::min<std::size_t>(counts.size(), kCells / 2));
    for (const auto& [code, count] : counts) cuts.insert(cuts.end(), {code, code + 1});
  } else {
    for (int i = 0; i <= kCells; ++i) cuts.push_back(values.pooled(1.0 * i / kCells));
  }
  std::ranges::sort(cuts);
  cuts.erase(std::ranges::unique(cuts).begin(), cuts.end());
  return cuts;
}

}  // namespace

void describe_spread(std::vector<Input>& inputs, const Tensor& x, const Rows& rows) {
  const Rows sample = sample_rows(rows, 5000, 0);
  for (int j = 0; j < inputs.size(); ++j) {
    Input& input = inputs[j];
    if (input.kind == ColumnKind::date || input.words) continue;
    const std::vector<double> values = column_at(x, j, sample);
    input.cuts = cuts_for(input, Distribution(values));
    input.shares.assign(input.cuts.size() + 2, 0);
    for (const double value : values) ++input.shares[cell_of_value(input, value)];
    for (double& share : input.shares) share = std::round(100 * share / values.size()) / 100;
  }
}

Drift::Drift(const std::vector<Input>& inputs, std::int64_t training_rows)
    : inputs_(inputs), training_rows_(static_cast<double>(training_rows)) {
  for (const Input& input : inputs) counts_.emplace_back(input.shares.size());
}

void Drift::add(const Tensor& x) {
  const auto cells = x.accessor<double, 2>();
  for (std::int64_t row = 0; row < x.size(0); ++row) {
    for (int j = 0; j < inputs_.size(); ++j) {
      if (!counts_[j].empty()) ++counts_[j].at(cell_of_value(inputs_[j], cells[row][j]));
    }
  }
  rows_ += static_cast<double>(x.size(0));
}

std::string Drift::message() const {
  constexpr std::size_t kMostNamed = 8;
  std::vector<std::pair<double, std::string>> moved;
  for (std::size_t j = 0; j < inputs_.size() && rows_ > 0; ++j) {
    double share = 0;
    for (std::size_t k = 0; k < counts_[j].size(); ++k)
      share += std::abs(counts_[j][k] / rows_ - inputs_[j].shares[k]) / 2;
    // About twice what chance gives on average.
    const double chance = 0.8 * std::sqrt(kCells * (1 / rows_ + 1 / training_rows_));
    if (share > kMovedShare + chance) moved.emplace_back(share, quote(inputs_[j].name));
  }
  if (moved.empty()) return {};
  std::ranges::sort(moved, std::greater());
  std::vector<std::string> names;
  names.reserve(moved.size());
  for (const auto& [share, name] : moved) names.push_back(name);
  if (names.size() > kMostNamed) {
    names.resize(kMostNamed);
    names.push_back(fmt::format("and {} more", moved.size() - kMostNamed));
  }
  return fmt::format(
      "The values of these columns have moved since training: {}. Check their units and meaning.",
      fmt::join(names, ", "));
}

}  // namespace architope
