#include <numbers>

#include "architope/nn.h"
#include "base/random.h"
#include "features/calendar.h"
#include "features/scalings.h"
#include "features/schema.h"

namespace architope {
namespace {

constexpr double kSoftClip = 3, kTurn = 2 * std::numbers::pi;
constexpr std::size_t kSurveyedRows = 20'000, kMostCodes = 32, kMostRamps = 768;
constexpr int kMostGridWidth = 384, kMostWavedDates = 3;

/// Rising values that part the sample into about `bins` equal shares.
std::vector<double> edges_of(const Distribution& values, int bins, double least_gap) {
  bins = std::min<int>(bins, values.sorted().size() / kPooledRows);
  std::vector<double> edges = {values.pooled(0)};
  for (int b = 1; b <= bins; ++b) {
    const double edge = values.pooled(static_cast<double>(b) / bins);
    if (edge > edges.back() + least_gap) edges.push_back(edge);
  }
  return edges;
}

/// Gathers the features of all columns by kind, so that each kind is one module.
class FeaturePlan {
 public:
  FeaturePlan(const Recipe& recipe, const Dataset& data, const Rows& rows, std::uint64_t seed)
      : recipe_(recipe),
        data_(data),
        rows_(rows),
        sample_(sample_rows(rows, kSurveyedRows, seed)),
        random_(seed) {
    const std::vector<int> read = columns_to_read(recipe, data);
    for (const int j : read) {
      const Distribution values(column_at(data.x, j, sample_));
      if (values.has_missing() && !values.sorted().empty()) missing_.push_back(j);
      if (values.quantile(0) == values.quantile(1)) continue;
      data.inputs[j].kind == ColumnKind::category ? add_labels(j, values) : add_number(j, values);
    }
    for (const auto [latitude, longitude] : places_of(data.inputs)) {
      if (std::ranges::binary_search(read, latitude) && std::ranges::binary_search(read, longitude))
        add_random_waves({latitude, longitude}, recipe.place_frequency);
    }
    std::vector<int> moments = recipe.moment.empty()
                                   ? moments_of(data.inputs)
                                   : std::vector{input_index(data.inputs, recipe.moment)};
    std::erase_if(moments,
                  [&](int j) { return std::ranges::count(numbers_, j, &Scaling::column) == 0; });
    moments.resize(std::min<std::size_t>(moments.size(), kMostWavedDates));
    for (const int moment : moments) add_random_waves({moment}, recipe.time_frequency);
    if (recipe.embedding * gridded_.size() > kMostGridWidth) gridded_.clear();
  }

  [[nodiscard]] Features features() const {
    std::vector<ModulePtr> members;
    if (!numbers_.empty()) members.push_back(numbers_and_ramps());
    if (!missing_.empty()) members.push_back(missing_flags(missing_));
    if (!flagged_.empty()) members.push_back(indicators(flagged_, flagged_values_, 1));
    if (!wave_inputs_.empty()) {
      members.push_back(chain({scaler(wave_inputs_, {.keep_double = true}),
                               waves(at::block_diag(frequencies_), recipe_.height)}));
    }
    // Where no column varies, one feature that is always 0 leaves the network its biases.
    if (members.empty()) members.push_back(scaler({{.factor = 0}}));
    kernels::Embedding embedding{.size = recipe_.embedding};
    if (!embedded_.empty()) members.push_back(label_positions(embedding));
    if (!gridded_.empty()) members.push_back(grid_positions(embedding));
    return {concatenate(std::move(members)), embedding};
  }

 private:
  /// A number with a grid of learned vectors.
  struct Gridded {
    Scaling scaling;
    std::vector<double> edges;  ///< Scaled.
    int cells = 0;              ///< Of the finest grid.
  };

  /// Indicators of the `most` commonest values, of those that enough rows share.
  void add_indicators(int column, const Distribution& values, std::size_t most) {
    auto counts = values.counts();
    std::ranges::stable_sort(counts, std::greater(),
                             [](const auto& entry) { return entry.second; });
    counts.resize(std::min(counts.size(), most));
    for (const auto& [value, count] : counts) {
      if (count < kPooledRows) break;
      flagged_.push_back(column);
      flagged_values_.push_back(value);
    }
  }

  void add_labels(int column, const Distribution& values) {
    const bool many = values.counts().size() > recipe_.one_hot;
    const bool embedded = recipe_.embedding > 0 && (many || recipe_.means);
    if (embedded) embedded_.push_back(column);
    if (!embedded || !many) add_indicators(column, values, recipe_.one_hot);
  }

  void add_number(int column, const Distribution& values) {
    const Input& input = data_.inputs[column];
    if (input.period > 0) {
      wave_inputs_.push_back(
          {column, 0, kTurn / input.period, values.pooled(0.5), 0, input.period});
      frequencies_.push_back(at::arange(1, input.period == 24 ? 5 : 3, at::kDouble).unsqueeze(0));
    }
    const auto counts = values.counts();
    // Indicators and grids rise and fall along a column.
    const bool free = input.direction == 0;
    if (free && recipe_.codes && counts.size() > 2 && counts.size() <= kMostCodes) {
      add_indicators(column, values, kMostCodes);
    }
    if (!counts_as_number(recipe_, data_, column, sample_)) return;
    numbers_.push_back(recipe_.linear ? linear_scaling(column, values)
                                      : robust_scaling(column, input, values));
    if (recipe_.logs && has_logarithm(input, values))
      numbers_.push_back(log_scaling(column, values));

    const bool passed_over = !recipe_.moment.empty() && recipe_.moment != input.name;
    const int wanted = input.kind != ColumnKind::date ? recipe_.grid
                       : passed_over                  ? 0
                                                      : recipe_.date_grid;
    if (!free || recipe_.embedding == 0 || wanted == 0 || counts.size() <= 2) return;
    Gridded number{coarse_scaling(column, values)};
    const Scaling& scaling = number.scaling;
    number.scaling.low = values.pooled(0);
    number.scaling.high = values.pooled(1);
    // A number of few values gets a cell for each.
    const bool few = counts.size() <= kRankEdges;
    for (const auto& [value, count] : counts) {
      if (few && count >= kPooledRows) number.edges.push_back(value);
    }
    if (!few) number.edges = edges_of(values, kRankEdges - 1, 1e-4 / scaling.factor);
    for (double& edge : number.edges) edge = (edge - scaling.centre) * scaling.factor;
    number.cells =
        std::min<int>({wanted, few ? int(number.edges.size()) - 1 : 2 * int(counts.size()),
                       int(rows_.size()) / 4});
    if (number.cells >= 2 && number.edges.size() >= 2) gridded_.push_back(number);
  }

  /// Sinusoids in random directions, their frequencies spread evenly in the logarithm.
  void add_random_waves(const std::vector<int>& columns, double highest) {
    if (recipe_.waves == 0 || highest <= 0) return;
    for (const int column : columns) {
      const Distribution values(column_at(data_.x, column, sample_));
      Scaling& scaling = wave_inputs_.emplace_back(coarse_scaling(column, values));
      scaling.low = data_.inputs[column].low;
      scaling.high = data_.inputs[column].high;
    }
    const double lowest = std::min(2.0, highest);
    std::vector<double> frequencies;
    for (int k = 0; k < recipe_.waves; ++k) {
      const double size =
          lowest * std::pow(highest / lowest, (k + random_.uniform()) / recipe_.waves);
      const double angle =
          columns.size() == 1 ? 0 : k * kTurn / (std::numbers::phi * std::numbers::phi);
      frequencies.push_back(size * std::cos(angle));
      if (columns.size() == 2) frequencies.push_back(size * std::sin(angle));
    }
    frequencies_.push_back(to_tensor(frequencies).view({recipe_.waves, -1}).t());
  }

  [[nodiscard]] ModulePtr numbers_and_ramps() const {
    ModulePtr scaled = scaler(numbers_, {.soft_clip = recipe_.linear ? 0 : kSoftClip});
    const int bins = std::min<int>(recipe_.bins, kMostRamps / numbers_.size());
    if (bins < 2) return scaled;
    const Rows sample = sample_rows(sample_, 4096, 0);
    const Tensor z = forward_rows(*scaled, data_.x, sample).to(at::kDouble).contiguous();
    std::vector<int> columns;
    std::vector<double> lows, highs;
    for (int j = 0; j < numbers_.size(); ++j) {
      const auto edges = edges_of(Distribution(column_at(z, j, all_rows(z.size(0)))), bins, 1e-4);
      for (std::size_t b = 1; b < edges.size() && edges.size() > 2; ++b) {
        columns.push_back(j);
        lows.push_back(edges[b - 1]);
        highs.push_back(edges[b]);
      }
    }
    return columns.empty() ? scaled : chain({scaled, ramps(columns, lows, highs, recipe_.height)});
  }

  /// Labels of too few rows share the first vector with unseen ones.
  ModulePtr label_positions(kernels::Embedding& embedding) const {
    std::vector<Tensor> tables;
    for (const int column : embedded_) {
      std::vector<float> positions(data_.inputs[column].levels.size() + 2);
      for (const double code : column_at(data_.x, column, rows_)) ++positions[lookup_row(code)];
      positions[0] = 0;
      int used = 0;
      for (float& count : positions) count = count < kPooledRows ? 0 : static_cast<float>(++used);
      tables.push_back(to_tensor(positions).unsqueeze(1));
      embedding.lookups.push_back({embedding.columns(), embedding.rows(), used + 2, 1,
                                   static_cast<float>(recipe_.label_gain)});
    }
    return lookup(embedded_, tables);
  }

  /// Each grid has a quarter of the cells of the one before, so sparse cells lean on coarse ones.
  ModulePtr grid_positions(kernels::Embedding& embedding) const {
    std::vector<Scaling> scalings;
    std::vector<std::vector<double>> edges;
    for (const Gridded& number : gridded_) {
      scalings.push_back(number.scaling);
      edges.push_back(number.edges);
      const int column = embedding.columns();
      for (int cells = number.cells; cells == number.cells || cells >= 4; cells /= 4) {
        embedding.lookups.push_back(
            {column, embedding.rows(), cells + 1, static_cast<float>(cells),
             static_cast<float>(recipe_.height * std::pow(4.0 / cells, recipe_.grid_fade))});
      }
    }
    return chain({scaler(scalings), ranks(edges)});
  }

  const Recipe& recipe_;
  const Dataset& data_;
  const Rows& rows_;
  Rows sample_;
  Random random_;
  std::vector<Scaling> numbers_, wave_inputs_;
  std::vector<Gridded> gridded_;
  std::vector<Tensor> frequencies_;
  std::vector<int> missing_, flagged_, embedded_;
  std::vector<double> flagged_values_;
};

}  // namespace

std::vector<int> columns_to_read(const Recipe& recipe, const Dataset& data) {
  std::vector<bool> read(data.inputs.size(), recipe.columns.empty());
  for (const std::string& name : recipe.columns) read[input_index(data.inputs, name)] = true;
  return those_where(indices(std::ssize(read)), [&](int j) { return read[j]; });
}

bool counts_as_number(const Recipe& recipe, const Dataset& data, int column, const Rows& rows) {
  constexpr double kTwoYears = 700 * kDay;  // Nearly.
  const Input& input = data.inputs[column];
  if (input.kind == ColumnKind::date) return recipe.trend;
  if (input.period != 12 && input.period != kYearInDays) return true;
  // Until it has come round twice, a count from New Year would take on the trend, and drop it on
  // the next 1 January.
  return std::ranges::none_of(moments_of(data.inputs), [&](int j) {
    const Distribution dates(column_at(data.x, j, sample_rows(rows, 1000, 0)));
    return dates.quantile(1) - dates.quantile(0) < kTwoYears;
  });
}

Features fit_features(const Recipe& recipe, const Dataset& data, const Rows& rows,
                      std::uint64_t seed) {
  if (!recipe.stated.empty()) return {fit_stated_features(recipe.stated, data, rows)};
  return FeaturePlan(recipe, data, rows, seed).features();
}

}  // namespace architope
