#include "problem/targets.h"

#include "base/message.h"
#include "base/text.h"
#include "features/labels.h"
#include "task/built_in.h"

namespace architope {
namespace {

/// Numbers as labels, in rising order. Labels stay as they are.
Column as_labels(Column column) {
  if (std::exchange(column.kind, ColumnKind::category) == ColumnKind::category) return column;
  std::vector<double> distinct;
  for (const auto& [value, count] : Distribution(column.values).counts()) {
    distinct.push_back(value);
    column.labels.push_back(fmt::format("{}", value + 0.0));
  }
  for (double& value : column.values) {
    if (!std::isnan(value))
      value = static_cast<double>(std::ranges::lower_bound(distinct, value) - distinct.begin());
  }
  return column;
}

Names classes_of(const Table& table, const Column& target, const Rows& rows) {
  const Column column = as_labels(target);
  std::vector<std::int64_t> uses(column.labels.size());
  for (const int row : rows) ++uses[static_cast<std::size_t>(column.values[row])];
  Input known{.levels = levels_of(column.labels, uses, kPooledRows)};
  Names& classes = known.levels;
  std::int64_t rare = 0;
  for (std::size_t i = 0; const double code : level_codes(known, column)) {
    if (code == kUnseen) rare += uses[i];
    ++i;
  }
  const auto refuse = [&](const std::string& cause) {
    throw DataError(fmt::format("{}: the target {} {}", table.source, quote(target.name), cause));
  };
  if (4 * rare > std::ssize(rows)) {
    refuse(
        message("has labels that fewer than {} rows share in {} of {} rows, such as {}, so it "
                "looks like an identifier or a number and not like classes. Name another "
                "--target or, if it holds numbers, remove any words and units from its cells.",
                kPooledRows, with_commas(rare), with_commas(std::ssize(rows)),
                quote(column.labels[std::ranges::min_element(
                                        uses, {}, [](auto n) { return n > 0 ? n : INT64_MAX; }) -
                                    uses.begin()])));
  }
  if (classes.size() > kMostClasses) {
    refuse(fmt::format("has {} classes, and the limit is {}. Merge the rarer ones.",
                       with_commas(std::ssize(classes)), kMostClasses));
  }
  if (classes.size() < 2) {
    refuse(fmt::format("needs two classes of {} rows or more, and has {}. Add rows of another.",
                       kPooledRows, classes.empty() ? "none" : "only " + quote(classes[0])));
  }
  if (std::ranges::all_of(classes, [](auto& name) { return to_number(name).has_value(); }))
    std::ranges::stable_sort(classes, {}, [](auto& name) { return to_number(name); });
  return classes;
}

/// A loss, and why.
std::pair<std::string, std::string> automatic_loss(const Table& table, const Options& options,
                                                   const Problem& problem) {
  const Tensor y = take_rows(problem.data.y, problem.train);
  if (!options.regression && table.column(options.target[0]).kind == ColumnKind::category)
    return {kLogLoss, "the target holds labels"};
  const auto counts = Distribution(to_vector<double>(y)).counts();
  const bool exposed = !options.exposure.empty();
  if (y.size(1) == 1 && !exposed && options.zero.empty() && counts.size() == 2 &&
      std::min(counts[0].second, counts[1].second) >= kPooledRows)
    return {options.regression ? "mse" : kLogLoss, "the target has two values"};
  const double zeros = counts.size() < 2 ? 0 : y.eq(0).to(at::kDouble).mean(0).max().item<double>();
  // Parts that are declared to be 0 account for the zeros.
  if (!exposed && (zeros < 0.5 || !options.zero.empty())) return {"mae", ""};
  const std::string why =
      exposed ? "an exposure calls for means"
              : fmt::format("{:.0f}% of the targets are 0, so medians would be too", 100 * zeros);
  if (y.lt(0).any().item<bool>() || !options.zero.empty()) return {"mse", why};
  const bool counted = y.eq(y.round()).all().item<bool>() && y.eq(1).any().item<bool>();
  return {counted ? "poisson" : "tweedie", why};
}

void keep_known_classes(const Column& target, const Context& context, Problem& problem) {
  const Column column = as_labels(target);
  const std::vector<double> codes = level_codes({.levels = problem.task->classes()}, column);
  std::vector<double> y = column.values;
  std::int64_t unknown = 0;
  std::string example;
  for (Rows* side : {&problem.train, &problem.test}) {
    unknown += static_cast<std::int64_t>(std::erase_if(*side, [&](int row) {
      const auto label = static_cast<std::size_t>(column.values[row]);
      y[row] = codes[label];
      if (y[row] == kUnseen) example = column.labels[label];
      return y[row] == kUnseen;
    }));
  }
  problem.data.y = to_tensor(y).unsqueeze(1);
  if (unknown == 0) return;
  context.note(
      fmt::format("Warning: a class that fewer than {} training rows have, such as {}, is never "
                  "predicted. Its rows are left out: {} of {}.",
                  kPooledRows, quote(example), unknown, column.values.size()));
}

void check_targets(const Table& table, const Names& targets, const Problem& problem) {
  const auto y = problem.data.y.accessor<double, 2>();
  for (const Rows* side : {&problem.train, &problem.test}) {
    for (const int row : *side) {
      for (int k = 0; k < targets.size(); ++k) {
        const char* wanted = problem.task->refuses(y[row][k]);
        if (wanted == nullptr) continue;
        throw DataError(message(
            "{}, data row {}, column {}: the loss {} needs targets that are {}, "
            "and this one is {}. Correct the cell, or fit with another --loss.",
            table.source, row + 1, quote(targets[k]), problem.task->name(), wanted, y[row][k]));
      }
    }
  }
}

}  // namespace

Tensor raw_targets(const Table& table, const Names& names) {
  const Column& first = table.column(names[0]);
  return names.size() == 1 ? to_tensor(first.values).unsqueeze(1) : numbers_of(table, names);
}

TaskPtr choose_task(const Table& table, const Options& options, const Problem& problem,
                    std::string* reason) {
  const bool automatic = options.loss == kAutomaticLoss;
  const auto [loss, why] =
      automatic ? automatic_loss(table, options, problem) : std::pair(options.loss, std::string());
  TaskPtr task =
      loss == kLogLoss
          ? make_task(loss, classes_of(table, table.column(options.target[0]), problem.train))
          : make_task(loss);
  const Task::Traits traits = task->traits();
  if (options.target.size() > 1 && (loss == kLogLoss || (traits.residual && task->width(1) > 1)))
    throw UsageError(message("--loss {} takes one --target. Fit a model for each.", loss));
  if (automatic && reason != nullptr) {
    *reason =
        why.empty()
            ? message("The loss is mae, so the predictions are medians. For means, pass --loss {}.",
                      "mse")
            : fmt::format("The loss is {}, because {}.", task->name(), why);
  }
  return task;
}

void take_task(const Table& table, const Names& targets, TaskPtr task, const Context& context,
               Problem& problem) {
  problem.task = std::move(task);
  const Column& first = table.column(targets[0]);
  if (!problem.task->classes().empty()) return keep_known_classes(first, context, problem);
  if (first.kind == ColumnKind::category) {
    throw DataError(
        message("{}: column {} must hold numbers for the loss {}. To predict its labels, "
                "fit with no --loss.",
                table.source, quote(first.name), problem.task->name()));
  }
  check_targets(table, targets, problem);
}

void derive_learned(Problem& problem) {
  Dataset& learned = problem.learned = problem.data;
  const int width = problem.task->width(static_cast<int>(learned.y.size(1)));
  if (problem.task->traits().residual && width > learned.y.size(1))
    learned.y = learned.y.repeat({1, width});
  const int column = exposure_column(problem.schema.inputs);
  if (column < 0 || problem.train.size() + problem.test.size() == 0) return;
  const Tensor exposure = problem.data.x.narrow(1, column, 1);
  learned.y = learned.y / exposure;
  learned.x = learned.x.clone();
  learned.x.select(1, column).fill_(1);
  Tensor weights = exposure.squeeze(1);
  if (!learned.weights.empty()) weights = weights * to_tensor(learned.weights);
  const Rows& rows = problem.train.empty() ? problem.test : problem.train;
  learned.weights = to_vector<float>(weights / take_rows(weights, rows).mean());
}

}  // namespace architope
