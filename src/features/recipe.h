#pragma once

#include "base/fields.h"
#include "features/dataset.h"

namespace architope {

/// Features that a configuration states outright, as the paper does.
struct FeatureBlock {
  std::string kind;  ///< "minmax", "standard" or "sphere".
  std::vector<std::string> columns;
  bool degrees_as_radians = false;
};

/// How columns become a network's inputs, and targets its outputs.
struct Recipe {
  std::vector<FeatureBlock> stated;  ///< If there are any, they are all the features.
  double target_unit = 0;            ///< If positive, targets are divided by it and no more.

  std::vector<std::string> columns;  ///< If there are any, the only ones to read.
  double power = 1;                  ///< Of the target: 1, 0.5, or 0 for its logarithm.
  int bins = 0;                      ///< Quantile bins of each number's piecewise-linear encoding.
  int one_hot = 32;                  ///< The most labels of a column that get an indicator each.
  bool codes = false;  ///< Whether numbers with few distinct values get indicators too.
  bool means =
      false;      ///< Whether every column of labels gets its mean target; long ones always do.
  int waves = 0;  ///< Random sinusoids of a place, and of a date.
  double place_frequency = 100;  ///< The highest, in radians a standard deviation.
  double time_frequency = 0;
  std::string moment;   ///< The date that has the waves; by default the first.
  bool trend = true;    ///< Whether a date counts as a number, beside its weekday and season.
  bool linear = false;  ///< Whether numbers keep their proportions: no logarithm, no soft clip.
  double height = 1;    ///< Of ramps and waves, against scaled numbers.
};

std::vector<FeatureBlock> read_feature_blocks(Fields& parent, const std::string& key);
void read_recipe(Fields& fields, Recipe& recipe);
void to_json(Json& json, const Recipe& recipe);

struct Features {
  ModulePtr module;
  /// Replaces the last features on the rows that were fitted, in their order: a mean target that
  /// holds the row's own would teach the network to trust it too far. May be undefined.
  Tensor cross_fitted;
};

/// Multiplies `width` outputs by `unit`, and does no more.
ModulePtr unit_unscaler(double unit, int width);

/// Both fit on `rows` alone. `robust` is for a loss under which wild targets weigh little.
ModulePtr fit_target_unscaler(const Recipe& recipe, const Dataset& data, const Rows& rows,
                              bool robust = false);
Features fit_features(const Recipe& recipe, const Dataset& data, const Rows& rows,
                      const Module& unscaler, std::uint64_t seed);

/// Pairs of a latitude and a longitude, in the order of the columns.
std::vector<std::array<int, 2>> places_of(const std::vector<Input>& inputs);

}  // namespace architope
