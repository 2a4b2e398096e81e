#include "learn/candidate.h"

#include <set>

#include "base/names.h"
#include "base/random.h"
#include "learn/learners.h"
#include "learn/network.h"
#include "learn/pairing.h"

namespace architope {
namespace {

std::map<std::string, std::shared_ptr<const Learner>>& learners() {
  static auto by_family = [] {
    auto all = network_learners();
    all.insert({{"trees", tree_learner()},
                {"linear", linear_learner()},
                {"second-order", second_order_learner()}});
    return all;
  }();
  return by_family;
}

}  // namespace

bool register_learner(const std::string& family, std::shared_ptr<const Learner> learner) {
  learners()[family] = std::move(learner);
  return true;
}

const Learner& find_learner(const std::string& family) {
  if (const auto found = learners().find(family); found != learners().end()) return *found->second;
  std::vector<std::string> names;
  for (const auto& [known, learner] : learners()) names.push_back(known);
  throw UsageError(fmt::format(R"(There is no family "{}". {})", family, suggest(family, names)));
}

Json Learner::checked(const Json& settings, const std::string& /*path*/) const {
  Json all = defaults();
  all.update(settings);
  return all;
}

Candidate Learner::shortened(const Candidate& candidate, double factor) const {
  Candidate shorter = candidate;
  shorter.epochs = static_cast<int>(std::ceil(candidate.epochs / factor));
  return shorter;
}

double cost_of(const Candidate& candidate, std::size_t rows, const Dataset& data) {
  const Learner& learner = learner_of(candidate);
  if (has_directions(data.inputs) && !learner.keeps_directions()) return INFINITY;
  const auto columns =
      static_cast<int>(candidate.columns.empty() ? data.inputs.size() : candidate.columns.size());
  const int paired = std::min<double>(candidate.pairs, 1.0 * columns * (columns - 1));
  return learner.cost(candidate, rows, columns + paired) * candidate.epochs +
         pairing_cost(candidate, rows, columns);
}

Json carried_over(Json settings, const std::string& from, const std::string& to) {
  if (from == to) return settings;
  const Json before = find_learner(from).defaults(), after = find_learner(to).defaults();
  for (const auto& [key, usual] : before.items()) {
    if (!after.contains(key) || after[key] != usual) settings.erase(key);
  }
  return settings;
}

Candidate read_candidate(const Json& settings, const std::string& path, Candidate base) {
  Fields fields(settings, path);
  const std::string family = base.family;
  fields.read("family", base.family);
  const Learner& learner = learner_of(base);
  base.settings = carried_over(std::move(base.settings), family, base.family);
  const Json known = learner.defaults();
  for (const auto& [key, usual] : known.items()) {
    if (!fields[key].is_null()) base.settings[key] = fields[key];
  }
  std::string loss;
  fields.read("columns", base.columns);
  fields.read("epochs", base.epochs, 1, 1'000'000);
  fields.read("pairs", base.pairs, 0, 256);
  fields.read("loss", loss);
  fields.finish();
  base.settings = learner.checked(base.settings, path);
  if (loss.empty() || loss == base.loss->name()) return base;
  const TaskPtr before = std::exchange(base.loss, make_task(loss));
  if (!before->traits().residual || !base.loss->traits().residual ||
      before->width(1) != base.loss->width(1)) {
    fields.refuse("loss", fmt::format("one with the same kind of scores as {}", before->name()));
  }
  return base;
}

Candidate where_known(const Json& settings, const Candidate& candidate) {
  const Json known = learner_of(candidate).defaults();
  Json kept = Json::object();
  for (const auto& [key, value] : settings.items()) {
    if (known.contains(key)) kept[key] = value;
  }
  return read_candidate(kept, "", candidate);
}

void to_json(Json& json, const Candidate& candidate) {
  json = candidate.settings;
  json.update({{"family", candidate.family},
               {"epochs", candidate.epochs},
               {"loss", candidate.loss->name()}});
  if (!candidate.columns.empty()) json["columns"] = candidate.columns;
  if (candidate.pairs > 0) json["pairs"] = candidate.pairs;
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
  std::set<Json> drawn;
  std::vector<Candidate> candidates;
  while (candidates.size() < std::min<double>(count, points)) {
    Json point = space;
    for (const auto& [key, values] : axes) point[key] = values[random.below(values.size())];
    if (drawn.insert(point).second) candidates.push_back(read_candidate(point, path, base));
  }
  return candidates;
}

}  // namespace architope
