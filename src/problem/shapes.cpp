#include "problem/shapes.h"

#include "base/message.h"
#include "base/names.h"
#include "base/text.h"
#include "partition/boxes.h"

namespace architope {

void mark_shapes(const Options& options, const Task& task, Schema& schema) {
  const auto plain_number = [&](const std::string& name, const char* option) -> Input& {
    Input& input = schema.inputs[input_index(schema.inputs, name)];
    const char* fault = input.kind != ColumnKind::number ? "it does not hold plain numbers"
                        : input.direction != 0 || input.role == Input::Role::exposure
                            ? "it is named twice"
                        : name_key(name) == name_key(options.time) ? "later times get another model"
                                                                   : nullptr;
    if (fault != nullptr)
      throw UsageError(
          fmt::format("{} cannot name {}: {}.", option_name(option), quote(input.name), fault));
    input.role = Input::Role::plain;
    input.period = 0;
    return input;
  };
  const Task::Traits traits = task.traits();
  if (!options.exposure.empty()) {
    if (!traits.logarithmic && traits.degree != 2) {
      throw UsageError(
          message("--exposure needs a loss that predicts means, which {} does not. Pass "
                  "--loss poisson, gamma, tweedie or mse.",
                  task.name()));
    }
    plain_number(options.exposure, "exposure").role = Input::Role::exposure;
  }
  for (const std::string& name : options.increasing) plain_number(name, "increasing").direction = 1;
  for (const std::string& name : options.decreasing)
    plain_number(name, "decreasing").direction = -1;
  if (has_directions(schema.inputs) && !traits.residual && task.width(1) > 1) {
    throw UsageError(
        message("--increasing and --decreasing need a target that is a number, or two classes."));
  }
}

bool crosses_directions(const Partition& partition, const std::vector<Input>& inputs) {
  // A user's own partition need not say which columns it reads.
  if (!partition.settings().contains("columns"))
    return partition.size() > 0 && has_directions(inputs);
  return std::ranges::any_of(deciding_columns(partition),
                             [&](int j) { return inputs.at(j).direction != 0; });
}

}  // namespace architope
