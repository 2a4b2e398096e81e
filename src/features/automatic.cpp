#include <numbers>

#include "architope/nn.h"
#include "base/random.h"
#include "features/calendar.h"
#include "features/means.h"
#include "features/scalings.h"
#include "features/schema.h"

namespace architope {
namespace {

constexpr double kTwoYears = 700 * kDay;  ///< Nearly, in seconds.
constexpr double kSoftClip = 3, kTurn = 2 * std::numbers::pi;
constexpr std::size_t kSurveyedRows = 20'000, kMostCodes = 32, kMostRamps = 768;

/// Gathers the features of all columns by kind, so that each kind is one module.
class FeaturePlan {
 public:
  FeaturePlan(const Recipe& recipe, const Dataset& data, const Rows& rows, std::uint64_t seed)
      : recipe_(recipe),
        data_(data),
        sample_(sample_rows(rows, kSurveyedRows, seed)),
        random_(seed) {
    for (int j = 0; j < data.inputs.size(); ++j) {
      if (data.inputs[j].kind != ColumnKind::date) continue;
      const Distribution dates(column_at(data.x, j, sample_));
      under_two_years_ |= dates.quantile(1) - dates.quantile(0) < kTwoYears;
    }
    std::vector<bool> read(data.inputs.size(), recipe.columns.empty());
    for (const std::string& name : recipe.columns) read[input_index(data.inputs, name)] = true;
    for (int j = 0; j < data.inputs.size(); ++j) {
      if (!read[j]) continue;
      const Input& input = data.inputs[j];
      const Distribution values(column_at(data.x, j, sample_));
      if (values.has_missing() && !values.sorted().empty()) missing_.push_back(j);
      if (values.quantile(0) == values.quantile(1)) continue;
      if (input.kind == ColumnKind::category) {
        add_labels(j, values);
      } else if (input.kind != ColumnKind::date || recipe.trend) {
        add_number(j, values);
      }
    }
    for (const auto [latitude, longitude] : places_of(data.inputs)) {
      if (read[latitude] && read[longitude])
        add_random_waves({latitude, longitude}, recipe.place_frequency);
    }
    const std::vector<int> moments = moments_of(data.inputs);
    if (moments.empty()) return;
    const int moment = recipe.moment.empty() ? moments[0] : input_index(data.inputs, recipe.moment);
    if (std::ranges::count(numbers_, moment, &Scaling::column) > 0)
      add_random_waves({moment}, recipe.time_frequency);
  }

  [[nodiscard]] const std::vector<int>& columns_with_means() const { return with_means_; }

  [[nodiscard]] std::vector<ModulePtr> modules() const {
    std::vector<ModulePtr> members;
    if (!numbers_.empty()) members.push_back(numbers_and_ramps());
    if (!missing_.empty()) members.push_back(missing_flags(missing_));
    if (!flagged_.empty()) members.push_back(indicators(flagged_, flagged_values_, 1));
    if (!wave_inputs_.empty()) {
      members.push_back(chain({scaler(wave_inputs_, {.keep_double = true}),
                               waves(at::block_diag(frequencies_), recipe_.height)}));
    }
    return members;
  }

 private:
  /// Indicators of the `most` commonest values, of those that occur more than once.
  void add_indicators(int column, const Distribution& values, std::size_t most) {
    auto counts = values.counts();
    std::ranges::stable_sort(counts, std::greater(),
                             [](const auto& entry) { return entry.second; });
    counts.resize(std::min(counts.size(), most));
    for (const auto& [value, count] : counts) {
      if (count < 2) break;
      flagged_.push_back(column);
      flagged_values_.push_back(value);
    }
  }

  void add_labels(int column, const Distribution& values) {
    add_indicators(column, values, recipe_.one_hot);
    if (recipe_.means || values.counts().size() > recipe_.one_hot) with_means_.push_back(column);
  }

  void add_number(int column, const Distribution& values) {
    const Input& input = data_.inputs[column];
    if (input.period > 0) {
      wave_inputs_.push_back(
          {column, 0, kTurn / input.period, values.quantile(0.5), 0, input.period});
      frequencies_.push_back(at::arange(1, input.period == 24 ? 5 : 3, at::kDouble).unsqueeze(0));
    }
    const std::size_t distinct = values.counts().size();
    if (recipe_.codes && distinct > 2 && distinct <= kMostCodes) {
      add_indicators(column, values, kMostCodes);
    }
    // Until it has come round twice, a count from New Year would take on the trend, and drop it on
    // the next 1 January.
    if (under_two_years_ && (input.period == 12 || input.period == kYearInDays)) return;
    numbers_.push_back(recipe_.linear ? linear_scaling(column, values)
                                      : robust_scaling(column, input, values));
  }

  /// Sinusoids in random directions, their frequencies spread evenly in the logarithm.
  void add_random_waves(const std::vector<int>& columns, double highest) {
    if (recipe_.waves == 0 || highest <= 0) return;
    for (const int column : columns) {
      const Distribution values(column_at(data_.x, column, sample_));
      Scaling& scaling = wave_inputs_.emplace_back(standard_scaling(column, values));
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
      const Distribution values(column_at(z, j, all_rows(z.size(0))));
      std::vector<double> edges = {values.quantile(0)};
      for (int b = 1; b <= bins; ++b) {
        const double edge = values.quantile(static_cast<double>(b) / bins);
        if (edge > edges.back() + 1e-4) edges.push_back(edge);
      }
      for (std::size_t b = 1; b < edges.size() && edges.size() > 2; ++b) {
        columns.push_back(j);
        lows.push_back(edges[b - 1]);
        highs.push_back(edges[b]);
      }
    }
    return columns.empty() ? scaled : chain({scaled, ramps(columns, lows, highs, recipe_.height)});
  }

  const Recipe& recipe_;
  const Dataset& data_;
  Rows sample_;
  Random random_;
  bool under_two_years_ = false;
  std::vector<Scaling> numbers_, wave_inputs_;
  std::vector<Tensor> frequencies_;
  std::vector<int> missing_, flagged_, with_means_;
  std::vector<double> flagged_values_;
};

}  // namespace

Features fit_features(const Recipe& recipe, const Dataset& data, const Rows& rows,
                      const Module& unscaler, std::uint64_t seed) {
  if (!recipe.stated.empty()) return {fit_stated_features(recipe.stated, data, rows)};
  const FeaturePlan plan(recipe, data, rows, seed);
  std::vector<ModulePtr> members = plan.modules();
  Features means;
  if (!plan.columns_with_means().empty()) {
    means = fit_label_means(plan.columns_with_means(), data, rows,
                            scale_targets(unscaler, take_rows(data.y, rows)));
    members.push_back(means.module);
  }
  // Where no column varies, one feature that is always 0 leaves the network its biases.
  if (members.empty()) members.push_back(scaler({{.factor = 0}}));
  return {concatenate(std::move(members)), means.cross_fitted};
}

}  // namespace architope
