#include "features/bins.h"

#include <numbers>

#include "architope/nn.h"
#include "features/scalings.h"

namespace architope {
namespace {

constexpr std::size_t kMostSortedRows = 50'000;

/// Between runs of about equally many rows, which never part equal values.
std::vector<float> cuts_of(std::vector<float> values, int most) {
  std::ranges::sort(values);
  std::vector<float> cuts;
  const auto size = std::ssize(values);
  for (std::int64_t start = 0, i = 1; i + kPooledRows <= size; ++i) {
    const std::int64_t run =
        std::max<std::int64_t>(kPooledRows, (size - start) / (most - std::ssize(cuts)));
    if (i - start < run || values[i] == values[i - 1]) continue;
    // The mean of four rows, so that a cut gives away no row's value.
    const auto cut =
        static_cast<float>((0.0 + values[i - 2] + values[i - 1] + values[i] + values[i + 1]) / 4);
    if (cuts.empty() || cut > cuts.back()) cuts.push_back(cut);
    start = i;
  }
  return cuts;
}

float bin_of(const std::vector<float>& cuts, float value) {
  return static_cast<float>(std::ranges::lower_bound(cuts, value) - cuts.begin());
}

/// A figure for each label, and that of each row.
struct LabelFigures {
  std::vector<float> by_label;  ///< As a table of `lookup`.
  std::vector<float> by_row;
};

/// Each label's shrunk mean target. That of a label with few rows leaves out the row's own eighth
/// of the table, or trees would read its target from it.
LabelFigures label_means(int column, const Dataset& data, const Rows& rows,
                         const std::vector<float>& target) {
  constexpr int kEighths = 8;
  constexpr double kPriorRows = 5, kManyRows = 100, kFarthest = 20;
  struct Sum {
    double total = 0, weight = 0, rows = 0;
  };
  const std::vector<double> codes = column_at(data.x, column, rows);
  std::vector<std::array<Sum, kEighths + 1>> sums(data.inputs[column].levels.size() + 2);
  std::vector<std::pair<int, int>> places;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    // Drawn from a row's inputs, so that copies of a row cannot reveal each other's target.
    const auto [label, eighth] =
        places.emplace_back(lookup_row(codes[i]), hash_row(data.x, rows[i]) % kEighths);
    for (Sum* sum : {&sums[label][eighth], &sums[label][kEighths]}) {
      sum->total += data.weight(rows[i]) * std::clamp<double>(target[i], -kFarthest, kFarthest);
      sum->weight += data.weight(rows[i]);
      ++sum->rows;
    }
  }
  const auto mean = [&](const Sum& all, const Sum& without) {
    return all.rows < kPooledRows
               ? 0
               : (all.total - without.total) / (all.weight - without.weight + kPriorRows);
  };
  LabelFigures means;
  for (const auto& own : sums) means.by_label.push_back(mean(own[kEighths], {}));
  for (const auto& [label, eighth] : places) {
    const Sum& all = sums[label][kEighths];
    means.by_row.push_back(mean(all, all.rows < kManyRows ? sums[label][eighth] : Sum()));
  }
  return means;
}

LabelFigures label_counts(int column, const Dataset& data, const Rows& rows) {
  const std::vector<double> codes = column_at(data.x, column, rows);
  LabelFigures counts{std::vector<float>(data.inputs[column].levels.size() + 2)};
  for (const double code : codes) ++counts.by_label[lookup_row(code)];
  // Rare labels count as unseen ones do.
  counts.by_label[lookup_row(-1)] = 0;
  std::ranges::replace_if(counts.by_label, [](float count) { return count < kPooledRows; }, 0);
  for (const double code : codes) counts.by_row.push_back(counts.by_label[lookup_row(code)]);
  return counts;
}

/// A place along further directions, since a coast or a road seldom runs north or east.
ModulePtr turned(const std::vector<Scaling>& place) {
  const Tensor angles = to_tensor<double>({1, 2, 3, 5, 6, 7}) * (std::numbers::pi / 8);
  const auto turn = std::make_shared<Dense>(
      std::vector{at::stack({angles.cos(), angles.sin()}), at::zeros_like(angles)},
      Activation::relu);
  std::vector<Scaling> as_floats;
  for (const int j : indices(angles.size(0))) as_floats.push_back({j});
  return chain({scaler(place, {.keep_double = true}), turn, scaler(as_floats)});
}

}  // namespace

Bins fit_bins(const Recipe& recipe, const Dataset& data, const Rows& rows, const Tensor& targets,
              int most, bool counts) {
  constexpr double kFar = 1e30;
  const Rows surveyed = sample_rows(rows, 5000, 0);
  std::vector<Scaling> numbers;
  std::vector<int> labels;
  std::map<int, Scaling> by_column;
  for (const int j : columns_to_read(recipe, data)) {
    const Input& input = data.inputs[j];
    if (input.kind == ColumnKind::category) labels.push_back(j);
    if (input.kind == ColumnKind::category || !counts_as_number(recipe, data, j, surveyed))
      continue;
    const Distribution values(column_at(data.x, j, surveyed));
    Scaling scaling = by_column[j] = coarse_scaling(j, values);
    // Centred on the bulk, where float32 has its digits.
    scaling.centre = scaling.fill;
    if (scaling.factor == 0) scaling.factor = 1;
    scaling.low = -(scaling.high = kFar / scaling.factor);
    // Twice, so that a split can send missing values to either side.
    for (const double fill : values.has_missing() ? std::vector{scaling.low, scaling.high}
                                                  : std::vector{scaling.fill}) {
      numbers.emplace_back(scaling).fill = fill;
    }
  }
  if (numbers.empty()) numbers.push_back({.factor = 0});
  std::vector<ModulePtr> members = {scaler(numbers)};
  for (const auto [latitude, longitude] : places_of(data.inputs)) {
    if (!by_column.contains(latitude) || !by_column.contains(longitude)) continue;
    std::vector<Scaling> place = {by_column[latitude], by_column[longitude]};
    for (Scaling& degrees : place)
      degrees = {degrees.column, degrees.centre, 1, degrees.fill, -1e9, 1e9};
    members.push_back(turned(place));
  }

  Bins result;
  const Tensor plain = forward_rows(*concatenate(members), data.x, rows);
  result.bins = at::empty(
      {std::ssize(rows), plain.size(1) + std::ssize(labels) * (targets.size(1) + (counts ? 1 : 0))},
      at::kFloat);
  const Rows sorted = sample_rows(all_rows(std::ssize(rows)), kMostSortedRows, 0);
  const auto add = [&](const std::vector<float>& values) {
    std::vector<float> sample;
    for (const int i : sorted) sample.push_back(values[i]);
    float* cell = result.bins.data_ptr<float>() + result.cuts.size();
    const auto& cuts = result.cuts.emplace_back(cuts_of(std::move(sample), most));
    const std::int64_t width = result.bins.size(1);
    for (std::size_t i = 0; i < values.size(); ++i) cell[i * width] = bin_of(cuts, values[i]);
  };
  for (int j = 0; j < plain.size(1); ++j) add(to_vector<float>(plain.select(1, j)));
  std::vector<Tensor> tables;
  std::vector<int> looked_up;
  const auto add_labels = [&](int j, LabelFigures figures) {
    add(figures.by_row);
    // The model keeps each label's bin, and never its figure.
    std::vector<float>& cuts = result.cuts.back();
    for (float& figure : figures.by_label) figure = bin_of(cuts, figure);
    for (std::size_t k = 0; k < cuts.size(); ++k) cuts[k] = static_cast<float>(k) + 0.5F;
    looked_up.push_back(j);
    tables.push_back(to_tensor(figures.by_label).unsqueeze(1));
  };
  for (const Tensor& target : targets.unbind(1)) {
    for (const auto values = to_vector<float>(target); const int j : labels)
      add_labels(j, label_means(j, data, rows, values));
  }
  for (const int j : counts ? labels : std::vector<int>())
    add_labels(j, label_counts(j, data, rows));
  if (!labels.empty()) members.push_back(lookup(looked_up, tables));
  result.features = concatenate(std::move(members));
  return result;
}

}  // namespace architope
