#pragma once

#include "base/fields.h"
#include "features/dataset.h"
#include "kernels/embedding.h"

namespace architope {

/// Features that a configuration states outright, as the paper does.
struct FeatureBlock {
  std::string kind;  ///< "minmax", "standard" or "sphere".
  std::vector<std::string> columns;
  bool degrees_as_radians = false;
};

/// How many ranges past the training data a straight line goes on.
inline constexpr double kStraightReach = 1.5;

/// How columns become a network's inputs, and targets its outputs.
struct Recipe {
  std::vector<FeatureBlock> stated;  ///< If there are any, they are all the features.
  double target_unit = 0;            ///< If positive, targets are divided by it and no more.

  std::vector<std::string> columns;  ///< If there are any, the only ones to read.
  double power = 1;                  ///< Of the target: 1, 0.5, or 0 for its logarithm.
  int bins = 0;                      ///< Quantile bins of each number's piecewise-linear encoding.
  int one_hot = 32;                  ///< The most labels of a column that get an indicator each.
  bool codes = false;           ///< Whether numbers with few distinct values get indicators too.
  int embedding = 8;            ///< The size of a learned vector.
  bool means = false;           ///< Whether all categories get such vectors; long ones always do.
  int grid = 0, date_grid = 0;  ///< The most cells of a number's, or a date's, finest grid of them.
  double grid_fade = 0.25;      ///< A grid counts as its cells to the power of minus this.
  double label_gain = 1;        ///< How much the vectors of labels count.
  int waves = 0;                ///< Random sinusoids of a place, and of a date.
  double place_frequency = 100;  ///< The highest, in radians a standard deviation.
  double time_frequency = 0;
  std::string moment;   ///< If stated, the only date that has waves and grids.
  bool trend = true;    ///< Whether a date counts as a number, beside its weekday and season.
  bool linear = false;  ///< Whether numbers keep their proportions: no logarithm, no soft clip.
  bool logs = false;    ///< Whether the logarithms of positive numbers join them.
  bool path = false;    ///< Whether a linear model goes first, and a network learns what it leaves.
  bool caps = true;     ///< Whether predictions stop at an end at which the targets pile up.
  double height = 1;    ///< Of ramps, waves and grids, against scaled numbers.
};

std::vector<FeatureBlock> read_feature_blocks(Fields& parent, const std::string& key);
void read_power(Fields& fields, Recipe& recipe);
void read_recipe(Fields& fields, Recipe& recipe);
void to_json(Json& json, const Recipe& recipe);

struct Features {
  ModulePtr module;
  kernels::Embedding embedding;  ///< For its last columns.
};

/// Multiplies each output by its unit, and does no more.
ModulePtr unit_unscaler(const Tensor& units);
inline ModulePtr unit_unscaler(double unit, int width) {
  return unit_unscaler(at::full({width}, unit, at::kDouble));
}

/// Both fit on `rows` alone. `robust` is for a loss under which wild targets weigh little.
ModulePtr fit_target_unscaler(const Recipe& recipe, const Dataset& data, const Rows& rows,
                              bool robust = false);
Features fit_features(const Recipe& recipe, const Dataset& data, const Rows& rows,
                      std::uint64_t seed);

/// The indices of the recipe's columns, rising.
std::vector<int> columns_to_read(const Recipe& recipe, const Dataset& data);

/// Whether a column's size may be a feature. If not, only its place in a period may.
bool counts_as_number(const Recipe& recipe, const Dataset& data, int column, const Rows& rows);

/// Pairs of a latitude and a longitude, in the order of the columns.
std::vector<std::array<int, 2>> places_of(const std::vector<Input>& inputs);

}  // namespace architope
