#include "search/candidate.h"

#include <set>

#include "kernels/random.h"
#include "train/objective.h"

namespace architope {

Candidate read_candidate(const Json& settings, const std::string& path, Candidate base) {
  Fields fields(settings, path);
  const std::string family = base.family;
  fields.read("family", base.family);
  if (base.family != family) base.network = Json::object();
  for (const auto& [key, values] : find_family(base.family).space.items()) {
    if (!fields[key].is_null()) base.network[key] = fields[key];
  }
  read_recipe(fields, base.recipe);
  Training& training = base.training;
  std::string schedule, loss;
  fields.read("rate", training.rate, 1e-12, 1e30);
  fields.read("epochs", training.epochs, 1, 1'000'000);
  fields.read("batch", training.batch, 1, 1 << 20);
  fields.read("weight-decay", training.weight_decay, 0, 1e3);
  fields.read("beta2", training.beta2, 0, 0.999999);
  fields.read("schedule", schedule, {"constant", "linear"});
  fields.read("loss", loss);
  fields.finish();
  if (!loss.empty()) training.loss = parse_loss(loss);
  if (!schedule.empty()) {
    training.schedule =
        schedule == "linear" ? Training::Schedule::linear : Training::Schedule::constant;
  }
  return base;
}

void to_json(Json& json, const Candidate& candidate) {
  const Training& training = candidate.training;
  json = candidate.recipe;
  json.update(candidate.network);
  json.update(
      {{"family", candidate.family},
       {"rate", training.rate},
       {"epochs", training.epochs},
       {"batch", training.batch},
       {"weight-decay", training.weight_decay},
       {"beta2", training.beta2},
       {"schedule", training.schedule == Training::Schedule::linear ? "linear" : "constant"},
       {"loss", loss_name(training.loss)}});
}

std::vector<Candidate> sample_candidates(const Json& space, const std::string& path,
                                         const Candidate& base, int count, std::uint64_t seed) {
  Fields fields(space, path);
  std::map<std::string, std::vector<Json>> axes;
  double points = 1;
  for (const auto& [key, values] : space.items()) {
    if (!values.is_array() || key == "features" || key == "columns") continue;
    if (values.empty()) fields.refuse(key, "a value or a list of one or more");
    const std::set<Json> distinct(values.begin(), values.end());
    axes[key] = {distinct.begin(), distinct.end()};
    points *= static_cast<double>(distinct.size());
  }
  Random random(seed);
  std::set<Json> drawn, checked;
  std::vector<Candidate> candidates;
  while (candidates.size() < std::min<double>(count, points)) {
    Json point = space;
    for (const auto& [key, values] : axes) point[key] = values[random.below(values.size())];
    if (!drawn.insert(point).second) continue;
    const Candidate& candidate = candidates.emplace_back(read_candidate(point, path, base));
    // Only a family knows its limits, and a bad value must be refused before any training.
    if (!checked.insert(candidate.network).second ||
        !std::set<std::string>{"dense", "conv"}.contains(candidate.family))
      continue;
    try {
      make_network(candidate, 2, 1, 0);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("In {}: {}", path, error.what()));
    }
  }
  return candidates;
}

double cost_per_row(const Candidate& candidate, int columns) {
  const Recipe& recipe = candidate.recipe;
  const bool dense = candidate.family == "dense";
  const double height = dense ? candidate.network.value("height", 50.0) : 1000;
  const double depth = dense ? candidate.network.value("depth", 1.0) : 1;
  const double features = columns * (1 + recipe.bins / 2.0) + 2 * recipe.waves;
  return height * (2 * features + 3 * std::max(0.0, depth - 1) * height + 10);
}

}  // namespace architope
