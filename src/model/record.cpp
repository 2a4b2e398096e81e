#include "model/record.h"

#include "features/schema.h"
#include "nn/archive.h"

namespace architope {

NLOHMANN_JSON_SERIALIZE_ENUM(Record::Maker, {{Record::Maker::other, nullptr},
                                             {Record::Maker::fit, "fit"},
                                             {Record::Maker::compare, "compare"},
                                             {Record::Maker::construct, "construct"}})

namespace {

/// JSON has null for a number that is not finite.
double number_at(const Json& json, const char* key) {
  return json.contains(key) && json[key].is_number() ? json[key].get<double>() : NAN;
}

template <class T>
void set_if_any(Json& json, const char* key, const T& value) {
  if constexpr (requires { value.has_value(); }) {
    if (value) json[key] = *value;
  } else {
    if (!value.empty()) json[key] = value;
  }
}

template <class T>
void read_if_any(const Json& json, const char* key, T& value) {
  if (!json.contains(key) || json[key].is_null()) return;
  if constexpr (requires { value.has_value(); }) {
    value = json[key].get<typename T::value_type>();
  } else {
    value = json[key].get<T>();
  }
}

}  // namespace

void to_json(Json& json, const Score& score) {
  json = score.all;
  set_if_any(json, "targets", score.targets);
  set_if_any(json, "baseline", score.baseline);
  set_if_any(json, "method", score.method);
  json["mean"] = score.mean;
}

void from_json(const Json& json, Score& score) {
  Json figures = json;
  for (const char* key : {"targets", "baseline", "method", "mean"}) figures.erase(key);
  score.all = figures;
  score.mean = number_at(json, "mean");
  read_if_any(json, "targets", score.targets);
  read_if_any(json, "baseline", score.baseline);
  read_if_any(json, "method", score.method);
}

void to_json(Json& json, const Decision& decision) {
  json = {{"question", decision.question},
          {"subject", decision.subject},
          {"gain", decision.gain},
          {"standard_errors", decision.standard_errors},
          {"taken", decision.taken}};
}

void from_json(const Json& json, Decision& decision) {
  decision = {json.at("question"), json.at("subject"), number_at(json, "gain"),
              number_at(json, "standard_errors"), json.at("taken")};
}

void to_json(Json& json, const Record::Kept& kept) {
  json = {{"effort", kept.effort.name},
          {"folds", kept.folds},
          {"allow-negative", kept.allow_negative},
          {"neighbours", kept.neighbours}};
  set_if_any(json, "weight", kept.weight);
  set_if_any(json, "group", kept.group);
  set_if_any(json, "time", kept.time);
  set_if_any(json, "zero", kept.zero);
}

void from_json(const Json& json, Record::Kept& kept) {
  read_if_any(json, "effort", kept.effort.name);
  kept.effort = static_cast<Effort>(kept.effort);
  kept.folds = static_cast<int>(std::clamp(json.value("folds", 4.0), 2.0, 100.0));
  read_if_any(json, "allow-negative", kept.allow_negative);
  read_if_any(json, "neighbours", kept.neighbours);
  read_if_any(json, "weight", kept.weight);
  read_if_any(json, "group", kept.group);
  read_if_any(json, "time", kept.time);
  read_if_any(json, "zero", kept.zero);
}

void to_json(Json& json, const Record::Member& member) {
  json = {{"weight", member.weight}, {"settings", member.settings}};
}

void from_json(const Json& json, Record::Member& member) {
  member.weight = json.at("weight");
  member.settings = json.at("settings");
}

void to_json(Json& json, const Record::Effect& effect) {
  json = {{"column", effect.column},
          {"part", effect.part},
          {"values", effect.values},
          {"predictions", effect.predictions}};
}

void from_json(const Json& json, Record::Effect& effect) {
  effect = {json.at("column"), json.at("part"), json.at("values"), json.at("predictions")};
  if (effect.values.empty() || effect.values.size() != effect.predictions.size())
    throw std::runtime_error("an effect has no curve");
}

void to_json(Json& json, const Record::Part& part) {
  json = {{"rows", part.rows}, {"uses", part.uses}};
  set_if_any(json, "error", part.error);
  set_if_any(json, "global_error", part.f0_error);
  set_if_any(json, "importance", part.importance);
}

void from_json(const Json& json, Record::Part& part) {
  part.rows = count_at(json, "rows");
  read_if_any(json, "uses", part.uses);
  read_if_any(json, "error", part.error);
  read_if_any(json, "global_error", part.f0_error);
  read_if_any(json, "importance", part.importance);
}

Json card_of(const Model& model) {
  const Record& record = model.record;
  Json card = {{"made_by", record.made_by}, {"loss", model.task->name()}};
  if (record.rows > 0) card.update({{"rows", record.rows}, {"left_out", record.left_out}});
  if (record.made_by == Record::Maker::fit) {
    card.update({{"partition", record.partition}, {"options", record.kept}});
    card["options"]["loss"] = card["loss"];
  }
  set_if_any(card, "classes", model.task->classes());
  set_if_any(card, "remarks", record.remarks);
  set_if_any(card, "test", record.test);
  set_if_any(card, "members", record.members);
  set_if_any(card, "parts", record.parts);
  set_if_any(card, "decisions", record.decisions);
  set_if_any(card, "effects", record.effects);
  set_if_any(card, "importance", record.importance);
  set_if_any(card, "error", record.error);
  set_if_any(card, "known_groups", record.known_groups);
  set_if_any(card, "new_groups", record.new_groups);
  set_if_any(card, "latest", record.latest);
  set_if_any(card, "latest_by", record.latest_by);
  set_if_any(card, "chosen", record.chosen);
  set_if_any(card, "construction", record.construction);
  return card;
}

void read_card(const Json& card, Model& model) {
  Record& record = model.record;
  model.task = make_task(card.value("loss", "mae"), card.value("classes", Names()));
  record.rows = count_at(card, "rows");
  read_if_any(card, "made_by", record.made_by);
  read_if_any(card, "left_out", record.left_out);
  read_if_any(card, "remarks", record.remarks);
  read_if_any(card, "test", record.test);
  read_if_any(card, "partition", record.partition);
  read_if_any(card, "options", record.kept);
  read_if_any(card, "members", record.members);
  read_if_any(card, "parts", record.parts);
  read_if_any(card, "decisions", record.decisions);
  read_if_any(card, "effects", record.effects);
  read_if_any(card, "importance", record.importance);
  read_if_any(card, "error", record.error);
  read_if_any(card, "known_groups", record.known_groups);
  read_if_any(card, "new_groups", record.new_groups);
  read_if_any(card, "latest", record.latest);
  read_if_any(card, "latest_by", record.latest_by);
  read_if_any(card, "chosen", record.chosen);
  read_if_any(card, "construction", record.construction);
}

Json inspect(const Model& model) {
  const Json schema = model.schema;
  Json json = card_of(model);
  json.update({{"schema", schema}, {"has_intervals", model.intervals.spread != nullptr}});
  for (std::size_t j = 0; j < model.schema.inputs.size(); ++j) {
    json["schema"]["inputs"][j]["read_as"] = describe(model.schema.inputs[j]);
  }
  const auto names = model.part_names();
  for (int i = 0; i < names.size(); ++i) {
    json["parts"][i]["name"] = names[i];
    json["parts"][i]["rule"] = model.part_rule(i);
  }
  return json;
}

}  // namespace architope
