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

void read_power(Fields& fields, Recipe& recipe) {
  fields.read("power", recipe.power);
  if (recipe.power != 0 && recipe.power != 0.5 && recipe.power != 1) {
    fields.refuse("power", "0, 0.5 or 1");
  }
}

void read_recipe(Fields& fields, Recipe& recipe) {
  if (!fields["features"].is_null()) recipe.stated = read_feature_blocks(fields, "features");
  fields.read("target-unit", recipe.target_unit, 0);
  read_power(fields, recipe);
  fields.read("bins", recipe.bins, 0, 1024);
  fields.read("one-hot", recipe.one_hot, 0, 4096);
  fields.read("codes", recipe.codes);
  fields.read("embedding", recipe.embedding, 0, 256);
  fields.read("grid", recipe.grid, 0, 1 << 16);
  fields.read("date-grid", recipe.date_grid, 0, 1 << 16);
  fields.read("grid-fade", recipe.grid_fade, 0, 2);
  fields.read("label-gain", recipe.label_gain, 1e-3, 1e3);
  fields.read("means", recipe.means);
  fields.read("waves", recipe.waves, 0, 1024);
  fields.read("place-frequency", recipe.place_frequency, 0, 1e6);
  fields.read("time-frequency", recipe.time_frequency, 0, 1e6);
  fields.read("moment", recipe.moment);
  fields.read("trend", recipe.trend);
  fields.read("linear", recipe.linear);
  fields.read("caps", recipe.caps);
  fields.read("linear-path", recipe.path);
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
  if (!recipe.caps) json["caps"] = false;
  if (recipe.path) json["linear-path"] = true;
  if (recipe.linear) json["linear"] = true;
  if (!recipe.moment.empty()) json["moment"] = recipe.moment;
  json.update({{"bins", recipe.bins},
               {"one-hot", recipe.one_hot},
               {"codes", recipe.codes},
               {"embedding", recipe.embedding},
               {"grid-fade", recipe.grid_fade},
               {"label-gain", recipe.label_gain},
               {"means", recipe.means},
               {"grid", recipe.grid},
               {"date-grid", recipe.date_grid},
               {"waves", recipe.waves},
               {"place-frequency", recipe.place_frequency},
               {"time-frequency", recipe.time_frequency},
               {"trend", recipe.trend},
               {"feature-height", recipe.height}});
}

ModulePtr unit_unscaler(const Tensor& units) {
  const Tensor zeros = at::zeros_like(units);
  const double most = std::numeric_limits<double>::max();
  return target_unscaler({1, zeros, zeros, units, zeros - most, zeros + most});
}

ModulePtr fit_target_unscaler(const Recipe& recipe, const Dataset& data, const Rows& rows,
                              bool robust) {
  if (recipe.target_unit > 0) return unit_unscaler(recipe.target_unit, data.y.size(1));
  const int targets = static_cast<int>(data.y.size(1));
  const auto vector = [&] { return at::zeros({targets}, at::kDouble); };
  TargetScaling scaling{recipe.power, vector(), vector(), vector(), vector(), vector()};
  for (int k = 0; k < targets; ++k) {
    std::vector<double> y = column_at(data.y, k, rows);
    const Distribution values(y);
    const double low = values.pooled(0), high = values.pooled(1);
    const auto counts = values.counts();
    // An end at which rows pile up is a cap, which nothing passes. So is that of a short scale.
    const auto is_cap = [&](const auto& end) {
      return recipe.caps && end->second > std::max<std::size_t>(5, rows.size() / 100) &&
             (counts.size() <= 12 || end->second > 2 * end[1].second);
    };
    // Wide enough for a trend to go on, and narrow enough that no input gives an absurd prediction.
    const double slack = (recipe.linear || recipe.path ? kStraightReach : 0.5) * (high - low);
    scaling.low[k] = is_cap(counts.begin()) ? low : low - slack;
    scaling.high[k] = is_cap(counts.rbegin()) ? high : high + slack;
    if (recipe.power != 1) {
      const double lift =
          recipe.power == 0 ? std::max((values.mean() - values.quantile(0)) / 10, 1e-300) : 0;
      // Rounded up to a power of 2, since it follows from the least target.
      const double needed = lift - values.quantile(0),
                   shift = needed > 0 ? std::exp2(std::ceil(std::log2(needed))) : 0;
      scaling.shift[k] = shift;
      for (double& value : y)
        value = recipe.power == 0 ? std::log(std::max(value + shift, 1e-300))
                                  : std::sqrt(value + shift);
    }
    Tensor own = to_tensor(y).unsqueeze(1);
    if (robust) own = tamed(own);
    const auto [centre, scale] =
        coarsened(own.mean().item<double>(), own.std(false).item<double>());
    scaling.centre[k] = centre;
    scaling.scale[k] = counts.size() > 1 ? std::max(scale, 1e-300) : 1.0;
  }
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
