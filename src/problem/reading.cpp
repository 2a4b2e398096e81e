#include "problem/reading.h"

#include "base/message.h"
#include "base/names.h"
#include "base/threads.h"
#include "options/table.h"
#include "problem/inherit.h"
#include "problem/targets.h"
#include "task/built_in.h"

namespace architope {
namespace {

template <class O>
ReadOptions with_targets(const Model& model, const O& options, const Context& context) {
  check_options(options);
  ReadOptions read = reading(options, context);
  for (const auto& target : model.schema.targets) read.targets.push_back(target.name);
  if (!model.record.kept.weight.empty()) read.optional = {model.record.kept.weight};
  return model.read_options(std::move(read));
}

}  // namespace

Names Bookkeeping::no_inputs() const {
  Names names = {split, weight, group, fold};
  std::erase(names, "");
  return names;
}

ReadOptions training_reading(const Options& options, const Context& context) {
  check_options(options);
  if (!options.like.empty()) {
    const Model like = load_model(options.like);
    return with_targets(like, inherited(like, options), context);
  }
  if (options.target.empty())
    throw UsageError(message("Name the column to predict with --target."));
  ReadOptions read = reading(options, context);
  read.targets = options.target;
  read.categorical = options.categorical;
  std::ranges::copy(options.text, std::back_inserter(read.categorical));
  read.drop = options.drop;
  read.classes = options.target.size() == 1 && !options.regression &&
                 (options.loss == kAutomaticLoss || options.loss == kLogLoss);
  if (read.classes && options.loss == kLogLoss && !find_name(options.target[0], options.numeric))
    read.categorical.push_back(options.target[0]);
  return read;
}

ReadOptions scored_reading(const Model& model, const EvaluateOptions& options,
                           const Context& context) {
  return with_targets(model, options, context);
}

ReadOptions refit_reading(const Model& model, const RefitOptions& options, const Context& context) {
  return with_targets(model, inherited(model, options), context);
}

Table read_training_table(const Options& options, const Context& context) {
  const Call call(context.stop);
  if (options.data.empty())
    throw UsageError("Name the table to read, as in: architope fit sales.csv");
  return read_table(options.data, training_reading(options, context));
}

Table read_scored_table(const Model& model, const EvaluateOptions& options,
                        const Context& context) {
  const Call call(context.stop);
  return read_table(options.data, scored_reading(model, options, context));
}

Table read_refit_table(const Model& model, const RefitOptions& options, const Context& context) {
  const Call call(context.stop);
  return read_table(options.data, refit_reading(model, options, context));
}

}  // namespace architope
