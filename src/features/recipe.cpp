#include "features/recipe.h"

#include "features/transforms.h"

namespace architope {

std::vector<FeatureBlock> read_feature_blocks(Fields& parent, const std::string& key) {
  std::vector<FeatureBlock> blocks;
  for (Fields& fields : parent.list(key)) {
    FeatureBlock& block = blocks.emplace_back();
    fields.read("kind", block.kind, {"minmax", "standard", "sphere"});
    fields.read("columns", block.columns);
    fields.read("degrees-as-radians", block.degrees_as_radians);
    fields.finish();
    if (block.kind.empty()) fields.refuse("kind", "minmax, standard or sphere");
    if (block.columns.empty()) fields.refuse("columns", "a list of columns");
    if (block.kind == "sphere" && block.columns.size() != 2) {
      fields.refuse("columns", "a latitude and a longitude");
    }
  }
  return blocks;
}

void read_recipe(Fields& fields, Recipe& recipe) {
  if (!fields["features"].is_null()) recipe.stated = read_feature_blocks(fields, "features");
  fields.read("target-unit", recipe.target_unit, 0);
  fields.read("power", recipe.power);
  if (recipe.power != 0 && recipe.power != 0.5 && recipe.power != 1) {
    fields.refuse("power", "0, 0.5 or 1");
  }
  fields.read("bins", recipe.bins, 0, 1024);
  fields.read("one-hot", recipe.one_hot, 0, 4096);
  fields.read("codes", recipe.codes);
  fields.read("means", recipe.means);
  fields.read("waves", recipe.waves, 0, 1024);
  fields.read("place-frequency", recipe.place_frequency, 0, 1e6);
  fields.read("time-frequency", recipe.time_frequency, 0, 1e6);
  fields.read("moment", recipe.moment);
  fields.read("trend", recipe.trend);
  fields.read("linear", recipe.linear);
  fields.read("feature-height", recipe.height, 1e-3, 1e3);
}

void to_json(Json& json, const Recipe& recipe) {
  json = {{"target-unit", recipe.target_unit}};
  for (const FeatureBlock& block : recipe.stated) {
    json["features"].push_back({{"kind", block.kind},
                                {"columns", block.columns},
                                {"degrees-as-radians", block.degrees_as_radians}});
  }
  if (recipe.stated.empty() || recipe.power != 1) json["power"] = recipe.power;
  if (!recipe.stated.empty()) return;
  if (recipe.linear) json["linear"] = true;
  if (!recipe.moment.empty()) json["moment"] = recipe.moment;
  json.update({{"bins", recipe.bins},
               {"one-hot", recipe.one_hot},
               {"codes", recipe.codes},
               {"means", recipe.means},
               {"waves", recipe.waves},
               {"place-frequency", recipe.place_frequency},
               {"time-frequency", recipe.time_frequency},
               {"trend", recipe.trend},
               {"feature-height", recipe.height}});
}

ModulePtr unit_unscaler(double unit, int width) {
  const Tensor zeros = at::zeros({width}, at::kDouble);
  const double most = std::numeric_limits<double>::max();
  return target_unscaler({1, zeros, zeros, zeros + unit, zeros - most, zeros + most});
}

ModulePtr fit_target_unscaler(const Recipe& recipe, const Dataset& data, const Rows& rows,
                              bool robust) {
  if (recipe.target_unit > 0) return unit_unscaler(recipe.target_unit, data.y.size(1));
  const Tensor zeros = at::zeros({data.y.size(1)}, at::kDouble);
  TargetScaling scaling{.shift = zeros};
  Tensor y = take_rows(data.y, rows);
  const Tensor low = y.amin(0), high = y.amax(0), range = high - low;
  // Wide enough for a trend to go on, and narrow enough that no input gives an absurd prediction.
  scaling.low = low - range / 2;
  scaling.high = high + range / 2;
  const Rows sample = sample_rows(rows, 20'000, 0);
  for (int k = 0; k < y.size(1); ++k) {
    const auto counts = Distribution(column_at(data.y, k, sample)).counts();
    // An end at which rows pile up is a cap, which nothing passes. So is that of a short scale.
    const auto is_cap = [&](const auto& end) {
      return end->second > std::max<std::size_t>(5, sample.size() / 100) &&
             (counts.size() <= 12 || end->second > 2 * end[1].second);
    };
    if (is_cap(counts.begin())) scaling.low[k] = low[k];
    if (is_cap(counts.rbegin())) scaling.high[k] = high[k];
  }
  scaling.power = recipe.power;
  if (recipe.power != 1) {
    const Tensor lift = recipe.power == 0 ? ((y - low).mean(0) / 10).clamp_min(1e-300) : zeros;
    scaling.shift = (lift - low).clamp_min(0);
    y = recipe.power == 0 ? (y + scaling.shift).clamp_min(1e-300).log()
                          : (y + scaling.shift).sqrt();
  }
  if (robust) y = tamed(y);
  scaling.centre = y.mean(0);
  const Tensor deviation = (y - scaling.centre).square().mean(0).sqrt();
  scaling.scale = at::where(range > 0, deviation, 1.0).clamp_min(1e-300);
  return target_unscaler(scaling);
}

std::vector<std::array<int, 2>> places_of(const std::vector<Input>& inputs) {
  std::vector<int> latitudes, longitudes;
  for (int j = 0; j < inputs.size(); ++j) {
    if (inputs[j].role == Input::Role::latitude) latitudes.push_back(j);
    if (inputs[j].role == Input::Role::longitude) longitudes.push_back(j);
  }
  std::vector<std::array<int, 2>> places(std::min(latitudes.size(), longitudes.size()));
  for (std::size_t i = 0; i < places.size(); ++i) places[i] = {latitudes[i], longitudes[i]};
  return places;
}

}  // namespace architope
