#include "workflow/reading.h"

#include "table/names.h"
#include "workflow/option_table.h"

namespace architope {
namespace {

bool is_stated(const Options& options, const std::string& key) {
  return std::ranges::count(options.stated, key) > 0;
}

/// A model's settings suit its own targets, columns, partition and loss, and no others.
void refuse_changes(const Model& model, const Options& options) {
  const auto same = [](const std::string& name, const ColumnFormat& column) {
    return name_key(name) == name_key(column.name);
  };
  const auto& inputs = model.schema.inputs;
  const auto names_a_part = [&](const std::string& merge) {
    return std::ranges::any_of(model.part_names(), [&](const std::string& part) {
      return name_key(merge).starts_with(name_key(part) + "=");
    });
  };
  const Options usual;
  const std::pair<const char*, bool> changes[] = {
      {"target",
       !options.target.empty() && !std::ranges::equal(options.target, model.schema.targets, same)},
      {"drop", std::ranges::find_first_of(options.drop, inputs, same) != options.drop.end()},
      {"partition", options.partition != usual.partition &&
                        options.partition != model.card.value("partition", Json())},
      {"loss", (options.loss != usual.loss || is_stated(options, "loss")) &&
                   options.loss != model.card.value("loss", "")},
      {"merge", std::ranges::any_of(options.merge, names_a_part)},
      {"candidates", !options.candidates.is_null()}};
  for (const auto& [name, changed] : changes) {
    if (!changed) continue;
    throw UsageError(
        fmt::format("--{} differs from the model's, which retraining keeps. Leave it out, or fit "
                    "without --like.",
                    name));
  }
}

}  // namespace

std::vector<std::string> bookkeeping_columns(const Options& options) {
  std::vector<std::string> names = {options.split_column, options.weight, options.group};
  std::erase(names, "");
  return names;
}

ReadOptions reading(const Options& options, const Context& context) {
  ReadOptions read{options.encoding,
                   options.date_format,
                   options.decimal,
                   options.missing,
                   options.genuine,
                   options.categorical,
                   options.numeric,
                   options.drop,
                   options.keep,
                   options.target,
                   bookkeeping_columns(options)};
  if (!options.time.empty()) read.required.push_back(options.time);
  read.warn = context.note;
  return read;
}

Table read_training_table(const Options& options, const Context& context) {
  if (options.data.empty())
    throw UsageError("Name the table to read, as in: architope fit sales.csv");
  if (!options.like.empty()) return read_scored_table(load_model(options.like), options, context);
  if (options.target.empty()) throw UsageError("Name the column to predict with --target.");
  return read_table(options.data, reading(options, context));
}

Table read_scored_table(const Model& model, const Options& options, const Context& context) {
  const bool retraining = !options.part.empty() || !options.like.empty();
  ReadOptions read = reading(retraining ? inherited_options(model, options) : options, context);
  read.targets.clear();
  for (const auto& target : model.schema.targets) read.targets.push_back(target.name);
  return read_table(options.data, model.read_options(std::move(read)));
}

Json inheritable_options(const Options& options) {
  const Json all = resolved_options(options, "fit");
  Json kept = Json::object();
  for (const char* key : {"loss", "weight", "group", "time", "effort", "folds", "zero",
                          "allow-negative", "no-neighbours"}) {
    if (all.contains(key)) kept[key] = all[key];
  }
  return kept;
}

Options inherited_options(const Model& model, Options options) {
  if (model.card.value("made_by", "") != "fit") {
    throw UsageError("Only a model that `fit` made holds the settings to retrain with.");
  }
  refuse_changes(model, options);
  const Json defaults = inheritable_options({}), given = inheritable_options(options);
  Json stored = model.card.at("options");
  for (const auto& [key, value] : given.items()) {
    if (value != defaults.value(key, Json()) || is_stated(options, key)) stored.erase(key);
  }
  apply_options(stored, options);
  return options;
}

void note_lost_split(const Model& model, const Options& options, const Context& context) {
  if (!model.card.contains("test") || !options.split_column.empty()) return;
  context.note(
      "The model was fitted with --split-column. Without it, every row here is trained on.");
}

}  // namespace architope
