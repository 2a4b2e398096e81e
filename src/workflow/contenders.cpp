#include "workflow/contenders.h"

#include <regex>

#include "kernels/random.h"
#include "partition/boxes.h"
#include "partition/units.h"

namespace architope {
namespace {

constexpr std::size_t kFewestRowsOfAPart = 12;

Contender read_contender(Fields& fields, const Json& shared) {
  Contender contender{.path = fields.path("space"), .space = shared};
  fields.read("name", contender.name);
  if (contender.name.size() > 64 ||
      !std::regex_match(contender.name, std::regex(R"(\w[\w.^-]*)"))) {
    fields.refuse("name", "up to 64 letters, digits and signs of _.^-, since it names files");
  }
  fields.read("partitioned", contender.partitioned);
  fields.read("fit", contender.fit);
  const auto object = [&](const char* key) {
    const Json& value = fields[key];
    const Fields checked(value, fields.path(key));
    return value.is_null() ? Json::object() : value;
  };
  contender.space.update(object("space"));
  contender.parts = object("parts");
  for (const auto& [part, space] : contender.parts.items()) {
    if (!space.is_object() || !contender.partitioned) {
      fields.refuse("parts", "settings by part, in a partitioned model");
    }
  }
  if (fields["units"] == "rows") {
    contender.units = -1;
  } else {
    fields.read("units", contender.units, 0, kMaxUnits);
  }
  fields.read("allocation", contender.allocation, {"sqrt", "equal", "proportional", "growth"});
  fields.read("eta", contender.eta);
  fields.read("delta", contender.delta);
  fields.finish();
  return contender;
}

/// Fills in what a space leaves open, for about the same number of steps whatever the rows.
Json complete_space(Json space, std::size_t rows) {
  const int epochs = std::clamp<int>(3'000'000 / rows, 4, 400);
  space.emplace("rate", Json{0.001, 0.003, 0.01, 0.03});
  space.emplace("epochs", Json{epochs / 4, epochs / 2, epochs});
  space.emplace("batch", std::clamp<int>(rows / 8, 4, 128));
  const Json family = space.value("family", Json("dense"));
  if (!family.is_string())
    throw UsageError("family must be one name. Make a model of each family.");
  for (const auto& [key, values] : find_family(family).space.items()) space.emplace(key, values);
  return space;
}

std::vector<int> heights_of(const Contender& contender, const std::vector<Search>& searches,
                            std::size_t rows) {
  std::vector<std::int64_t> sizes;
  sizes.reserve(searches.size());
  for (const Search& search : searches) sizes.push_back(std::ssize(search.rows));
  const int total = contender.units < 0 ? static_cast<int>(rows) : contender.units;
  const std::string& rule = contender.allocation;
  if (total == 0) return {};
  if (rule == "growth") return grow_units(total, sizes, contender.eta, contender.delta);
  return allocate_units(total, sizes, rule == "sqrt" ? 0.5 : rule == "equal" ? 0 : 1);
}

}  // namespace

std::vector<Contender> read_contenders(const Options& options) {
  const Json usual = {{{"name", "ffNN"}},
                      {{"name", "ffNN-dp"}, {"space", {{"input-dropout", {0.1, 0.2, 0.3}}}}},
                      {{"name", "ffNN-tope"}, {"partitioned", true}},
                      {{"name", "architope"}, {"fit", true}}};
  const Json configuration = {{"models", options.models.is_null() ? usual : options.models}};
  const Fields shared(options.space, "space");
  Fields fields(configuration, "");
  std::vector<Contender> contenders;
  for (Fields& model : fields.list("models")) {
    Contender contender =
        read_contender(model, options.space.is_null() ? Json::object() : options.space);
    if (std::ranges::count(contenders, contender.name, &Contender::name) > 0) {
      model.refuse("name", "that of no other model");
    }
    contenders.push_back(std::move(contender));
  }
  if (contenders.empty()) fields.refuse("models", "a list of one or more");
  return contenders;
}

ProblemOptions columns_for(const std::vector<Contender>& contenders) {
  ProblemOptions wanted{.split = true, .only_these = true};
  for (const Contender& contender : contenders) {
    wanted.only_these &= !contender.fit && contender.space.contains("features");
    std::vector<Json> spaces(1, contender.space);
    for (const Json& space : contender.parts) spaces.push_back(space);
    for (const Json& space : spaces) {
      Fields fields(space, contender.path);
      for (const FeatureBlock& block : read_feature_blocks(fields, "features")) {
        wanted.columns.insert(wanted.columns.end(), block.columns.begin(), block.columns.end());
      }
    }
  }
  return wanted;
}

Plan plan_searches(const Contender& contender, const Problem& problem,
                   const PartitionPtr& partition, const Options& options) {
  Plan plan{contender.partitioned ? partition : box_partition({}, {})};
  const auto& names = plan.partition->names();
  std::vector<Rows> rows = rows_by_part(*plan.partition, problem.data.x, problem.train);
  std::vector<Json> spaces(rows.size(), contender.space);
  for (const auto& [part, space] : contender.parts.items()) {
    Json& own = spaces[part_index(names, part)];
    // A part of another family has no use for the settings of the model's.
    const Json family = own.value("family", Json("dense"));
    if (family.is_string() && space.value("family", family) != family) {
      for (const auto& [key, values] : find_family(family).space.items()) own.erase(key);
    }
    own.update(space);
  }
  for (const auto& part : options.zero) {
    if (contender.partitioned) rows[part_index(names, part)].clear();
  }
  for (int i = 0; i < rows.size(); ++i) {
    if (i < names.size() && rows[i].size() >= kFewestRowsOfAPart) {
      plan.searches.push_back({contender.name + " " + names[i], {}, rows[i]});
      plan.parts.push_back(i);
    } else {
      plan.outside.insert(plan.outside.end(), rows[i].begin(), rows[i].end());
    }
  }
  if (plan.searches.empty()) {
    plan.searches.push_back({contender.name, {}, problem.train});
    plan.parts.push_back(-1);
  }
  const std::vector<int> heights = heights_of(contender, plan.searches, problem.train.size());
  for (std::size_t s = 0; s < plan.searches.size(); ++s) {
    Search& search = plan.searches[s];
    Json space = complete_space(plan.parts[s] < 0 ? spaces.back() : spaces[plan.parts[s]],
                                search.rows.size());
    if (!heights.empty()) space["height"] = heights[s];
    search.candidates = sample_candidates(
        space, contender.path, {.training = {parse_loss(options.loss)}},
        options.trials > 0 ? options.trials : 24, hash_bytes(search.name, options.seed));
    search.folds = problem.folds(search.rows, options.folds, options.split_seed);
  }
  return plan;
}

}  // namespace architope
