#include "problem/inherit.h"

#include "base/message.h"
#include "base/names.h"
#include "features/schema.h"
#include "model/record.h"
#include "options/table.h"

namespace architope {
namespace {

template <class O>
bool is_stated(const O& options, const std::string& key) {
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
  const auto lacks = [&](const Names& names, const auto& marked) {
    return !std::ranges::all_of(
        names, [&](const std::string& name) { return marked(inputs[input_index(inputs, name)]); });
  };
  const Options usual;
  const std::pair<const char*, bool> changes[] = {
      {"target",
       !options.target.empty() && !std::ranges::equal(options.target, model.schema.targets, same)},
      {"drop", std::ranges::any_of(inputs,
                                   [&](const Input& input) {
                                     return find_name(input.column(), options.drop).has_value();
                                   })},
      {"partition",
       options.partition != usual.partition && options.partition != model.record.partition},
      {"loss", options.loss != usual.loss && make_task(options.loss)->name() != model.task->name()},
      {"exposure", !options.exposure.empty() && lacks({options.exposure},
                                                      [](const Input& input) {
                                                        return input.role == Input::Role::exposure;
                                                      })},
      {"increasing",
       lacks(options.increasing, [](const Input& input) { return input.direction > 0; })},
      {"decreasing",
       lacks(options.decreasing, [](const Input& input) { return input.direction < 0; })},
      {"merge", std::ranges::any_of(options.merge, names_a_part)},
      {"candidates", !options.candidates.is_null()}};
  for (const auto& [name, changed] : changes) {
    if (!changed) continue;
    throw UsageError(
        message("{} differs from the model's, which retraining keeps. Leave it out, or fit "
                "without --like.",
                option_name(name)));
  }
}

template <class O>
O with_kept_options(const Model& model, O options) {
  if (model.record.made_by != Record::Maker::fit) {
    throw UsageError("Only a model that `fit` made holds the settings to retrain with.");
  }
  O usual;
  const Json defaults = option_values(option_table(usual)),
             given = option_values(option_table(options));
  const Json kept = card_of(model)["options"];
  Json taken = Json::object();
  for (const auto& [key, value] : kept.items()) {
    if (given.value(key, Json()) == defaults.value(key, Json()) && !is_stated(options, key))
      taken[key] = value;
  }
  apply_options(taken, options);
  return options;
}

}  // namespace

Record::Kept kept_options(const Options& options) {
  return {options.weight, options.group, options.time,           options.effort,
          options.folds,  options.zero,  options.allow_negative, keeps_rows(options)};
}

Options inherited(const Model& model, const Options& options) {
  Options whole = with_kept_options(model, options);
  refuse_changes(model, options);
  return whole;
}

RefitOptions inherited(const Model& model, RefitOptions options) {
  return with_kept_options(model, std::move(options));
}

void note_lost_split(const Model& model, const std::string& split_column, const Context& context) {
  if (!model.record.test || !split_column.empty()) return;
  context.note(message(
      "The model was fitted with --split-column. Without it, every row here is trained on."));
}

}  // namespace architope
