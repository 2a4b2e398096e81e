#include "paper/plan.h"

#include <regex>

#include "base/message.h"
#include "base/random.h"
#include "features/recipe.h"
#include "nn/dense.h"
#include "paper/units.h"
#include "partition/boxes.h"
#include "problem/shapes.h"

namespace architope {
namespace {

constexpr std::size_t kFewestRowsOfAPart = 12;

ModelSpec read_model_spec(Fields& fields, const Json& shared) {
  ModelSpec spec{.path = fields.path("space"), .space = shared};
  fields.read("name", spec.name);
  if (spec.name.size() > 64 || !std::regex_match(spec.name, std::regex(R"(\w[\w.^-]*)"))) {
    fields.refuse("name", "up to 64 letters, digits and signs of _.^-, since it names files");
  }
  fields.read("partitioned", spec.partitioned);
  fields.read("fit", spec.fit);
  const auto object = [&](const char* key) {
    const Json& value = fields[key];
    const Fields checked(value, fields.path(key));
    return value.is_null() ? Json::object() : value;
  };
  spec.space.update(object("space"));
  spec.parts = object("parts");
  for (const auto& [part, space] : spec.parts.items()) {
    if (!space.is_object() || !spec.partitioned) {
      fields.refuse("parts", "settings by part, in a partitioned model");
    }
  }
  if (fields["units"] == "rows") {
    spec.units = -1;
  } else {
    fields.read("units", spec.units, 0, kMaxUnits);
  }
  fields.read("allocation", spec.allocation, {"sqrt", "equal", "proportional", "growth"});
  fields.read("eta", spec.eta);
  fields.read("delta", spec.delta);
  fields.finish();
  return spec;
}

/// Fills in what a space leaves open.
Json complete_space(Json space, std::size_t rows) {
  const Json family = space.value("family", Json("dense"));
  if (!family.is_string())
    throw UsageError("family must be one name. Make a model of each family.");
  const Json usual = find_learner(family).space(rows);
  for (const auto& [key, values] : usual.items()) space.emplace(key, values);
  return space;
}

std::vector<int> heights_of(const ModelSpec& spec, const std::vector<Search>& searches,
                            std::size_t rows) {
  std::vector<std::int64_t> sizes;
  sizes.reserve(searches.size());
  for (const Search& search : searches) sizes.push_back(std::ssize(search.rows));
  const int total = spec.units < 0 ? static_cast<int>(rows) : spec.units;
  const std::string& rule = spec.allocation;
  if (total == 0) return {};
  if (rule == "growth") return grow_units(total, sizes, spec.eta, spec.delta);
  return allocate_units(total, sizes, rule == "sqrt" ? 0.5 : rule == "equal" ? 0 : 1);
}

}  // namespace

std::vector<ModelSpec> read_model_specs(const Options& options) {
  const Json usual = {{{"name", "ffNN"}},
                      {{"name", "ffNN-dp"}, {"space", {{"input-dropout", {0.1, 0.2, 0.3}}}}},
                      {{"name", "ffNN-tope"}, {"partitioned", true}},
                      {{"name", "architope"}, {"fit", true}}};
  const Json configuration = {{"models", options.models.is_null() ? usual : options.models}};
  const Fields shared(options.space, "space");
  Fields fields(configuration, "");
  std::vector<ModelSpec> specs;
  for (Fields& model : fields.list("models")) {
    ModelSpec spec =
        read_model_spec(model, options.space.is_null() ? Json::object() : options.space);
    if (std::ranges::count(specs, spec.name, &ModelSpec::name) > 0) {
      model.refuse("name", "that of no other model");
    }
    specs.push_back(std::move(spec));
  }
  if (specs.empty()) fields.refuse("models", "a list of one or more");
  return specs;
}

ProblemOptions columns_for(const std::vector<ModelSpec>& specs) {
  ProblemOptions wanted{.split = true, .only_these = true};
  for (const ModelSpec& spec : specs) {
    wanted.only_these &= !spec.fit && spec.space.contains("features");
    std::vector<Json> spaces(1, spec.space);
    for (const Json& space : spec.parts) spaces.push_back(space);
    for (const Json& space : spaces) {
      Fields fields(space, spec.path);
      for (const FeatureBlock& block : read_feature_blocks(fields, "features")) {
        wanted.columns.insert(wanted.columns.end(), block.columns.begin(), block.columns.end());
      }
    }
  }
  return wanted;
}

Plan plan_searches(const ModelSpec& spec, const Problem& problem, const PartitionPtr& partition,
                   const Options& options) {
  Plan plan{spec.partitioned ? partition : box_partition({}, {})};
  if (crosses_directions(*plan.partition, problem.data.inputs)) {
    throw UsageError(
        message("A model for each part cannot keep --increasing or --decreasing along a column "
                "that decides the parts."));
  }
  const auto& names = plan.partition->names();
  std::vector<Rows> rows = rows_by_part(*plan.partition, problem.data.x, problem.train);
  std::vector<Json> spaces(rows.size(), spec.space);
  for (const auto& [part, space] : spec.parts.items()) {
    Json& own = spaces[part_index(names, part)];
    // A part of another family has no use for the settings of the model's.
    const Json family = own.value("family", Json("dense"));
    const Json other = space.value("family", family);
    if (family.is_string() && other.is_string()) own = carried_over(own, family, other);
    own.update(space);
  }
  for (const auto& part : options.zero) {
    if (spec.partitioned) rows[part_index(names, part)].clear();
  }
  for (int i = 0; i < rows.size(); ++i) {
    if (i < names.size() && rows[i].size() >= kFewestRowsOfAPart) {
      plan.searches.push_back({spec.name + " " + names[i], {}, rows[i]});
      plan.parts.push_back(i);
    } else {
      plan.outside.insert(plan.outside.end(), rows[i].begin(), rows[i].end());
    }
  }
  if (plan.searches.empty()) {
    plan.searches.push_back({spec.name, {}, problem.train});
    plan.parts.push_back(-1);
  }
  const std::vector<int> heights = heights_of(spec, plan.searches, problem.train.size());
  for (std::size_t s = 0; s < plan.searches.size(); ++s) {
    Search& search = plan.searches[s];
    Json space = complete_space(plan.parts[s] < 0 ? spaces.back() : spaces[plan.parts[s]],
                                search.rows.size());
    if (!heights.empty()) space["height"] = heights[s];
    search.candidates = sample_candidates(space, spec.path, {.loss = problem.task},
                                          options.trials > 0 ? options.trials : 24,
                                          hash_bytes(search.name, options.seed));
    search.folds = problem.folds(search.rows, options.folds, options.split_seed);
  }
  return plan;
}

}  // namespace architope
