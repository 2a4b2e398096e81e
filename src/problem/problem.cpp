#include "problem/problem.h"

#include <cstring>

#include <numeric>
#include "base/message.h"
#include "base/names.h"
#include "base/text.h"
#include "features/drift.h"
#include "features/transforms.h"
#include "learn/targets.h"
#include "model/explain.h"
#include "problem/copies.h"
#include "problem/groups.h"
#include "problem/shapes.h"
#include "problem/split.h"
#include "problem/targets.h"
#include "problem/texts.h"
#include "task/objective.h"

namespace architope {
namespace {

constexpr std::size_t kFewestRows = 4;

[[noreturn]] void refuse_cell(const Table& table, const Column& column, int row, const char* need) {
  throw DataError(fmt::format(R"({}, data row {}, column "{}": every cell must be {}.)",
                              table.source, row + 1, column.name, need));
}

/// The rows that have every target and a positive weight, divided as the split column says.
void read_rows(const Table& table, const Names& targets, const Context& context, Problem& problem) {
  const Bookkeeping& named = problem.bookkeeping;
  problem.source = table.source;
  problem.data.y = raw_targets(table, targets);
  const auto absent = to_vector<int>(problem.data.y.isnan().any(1));
  Rows rows = those_where(all_rows(table.rows()), [&](int row) { return absent[row] == 0; });
  if (std::ssize(rows) < table.rows()) {
    context.note(fmt::format("{} of {} rows have no target, and are left out.",
                             table.rows() - rows.size(), table.rows()));
  }
  if (!named.weight.empty()) {
    const auto weights = to_vector<double>(numbers_of(table, {named.weight}));
    for (const int row : rows) {
      if (!(weights[row] >= 0))
        refuse_cell(table, table.column(named.weight), row, "a weight of 0 or more");
    }
    std::erase_if(rows, [&](int row) { return weights[row] == 0; });
  }
  if (!named.exposure.empty()) {
    const auto exposures = to_vector<double>(numbers_of(table, {named.exposure}));
    const auto happened = to_vector<int>(problem.data.y.ne(0).any(1));
    for (const int row : rows) {
      if (exposures[row] > 0 || (exposures[row] == 0 && happened[row] == 0)) continue;
      refuse_cell(table, table.column(named.exposure), row, "above 0, or 0 where the target is 0");
    }
    std::erase_if(rows, [&](int row) { return exposures[row] == 0; });
  }
  if (!named.time.empty()) {
    problem.times = to_vector<double>(numbers_of(table, {named.time}));
    for (const int row : rows) {
      if (std::isnan(problem.times[row]))
        refuse_cell(table, table.column(named.time), row, "a time");
    }
  }
  if (!named.group.empty()) {
    problem.groups = duplicate_keys(to_tensor(table.column(named.group).values).unsqueeze(1));
  }
  if (named.split.empty()) {
    problem.train = std::move(rows);
    return;
  }
  const Column& split = table.column(named.split);
  std::vector<Rows*> sides;
  for (const auto& label : split.labels) {
    const std::string key = name_key(label);
    sides.push_back(key == "train" ? &problem.train : key == "test" ? &problem.test : nullptr);
  }
  for (const int row : rows) {
    const double code = split.values[row];
    Rows* side =
        sides.empty() || std::isnan(code) ? nullptr : sides[static_cast<std::size_t>(code)];
    if (side == nullptr) refuse_cell(table, split, row, "train or test");
    side->push_back(row);
  }
}

/// The weights have a mean of 1 over the training rows, so that test rows change nothing.
void weigh_rows(const Table& table, Problem& problem) {
  const std::string& column = problem.bookkeeping.weight;
  std::vector<double> weights =
      column.empty() ? std::vector<double>() : to_vector<double>(numbers_of(table, {column}));
  if (!problem.groups.empty()) limit_dominant_groups(problem.groups, problem.train, weights);
  if (weights.empty()) return;
  const Rows& rows = problem.train.empty() ? problem.test : problem.train;
  double sum = 0;
  for (const int row : rows) sum += weights[row];
  for (const double weight : weights) problem.data.weights.push_back(weight * rows.size() / sum);
}

/// The folds are in the order in which their values first appear.
void read_folds(const Table& table, Problem& problem) {
  constexpr std::size_t kMostFolds = 100;
  if (problem.bookkeeping.fold.empty()) return;
  if (!problem.is_held_out_at_random())
    throw UsageError(
        message("--fold-column decides the folds alone. Leave out --group and --time."));
  const Column& column = table.column(problem.bookkeeping.fold);
  std::map<double, int> folds;
  problem.stated_folds.resize(table.rows());
  for (const int row : problem.train) {
    if (std::isnan(column.values[row])) refuse_cell(table, column, row, "the name of a fold");
    problem.stated_folds[row] = folds.emplace(column.values[row], folds.size()).first->second;
    if (folds.size() <= kMostFolds) continue;
    throw DataError(
        message("Column {} has more than the limit of {} folds. To keep the rows of each value "
                "together, pass it as --group.",
                quote(column.name), kMostFolds));
  }
}

void require_rows(const Problem& problem, bool tested) {
  if (problem.train.size() >= kFewestRows && !(tested && problem.test.empty())) return;
  throw DataError(fmt::format(
      "{} has {} rows to train on{}, which is too few.", problem.source, problem.train.size(),
      tested ? fmt::format(" and {} to test on", problem.test.size()) : ""));
}

Names target_names(const Schema& schema) {
  Names names;
  for (const auto& target : schema.targets) names.push_back(target.name);
  return names;
}

void keep_codes(const Options& options, Schema& schema) {
  const auto add = [](const Names& codes, Names& kept) {
    for (const std::string& code : codes) {
      if (std::ranges::count(kept, code) == 0) kept.push_back(code);
    }
  };
  add(options.missing, schema.missing);
  add(options.genuine, schema.genuine);
}

void require_inputs(const Problem& problem) {
  if (!problem.schema.inputs.empty()) return;
  std::string reasons;
  for (const auto& [name, why] : problem.left_out)
    reasons += fmt::format(R"( "{}" is {}.)", name, why);
  throw DataError(
      message("{} has no column to predict from.{} Add one, or keep one with --numeric, "
              "--categorical or --text.",
              problem.source, reasons));
}

void encode_inputs(const Table& table, Problem& problem, const std::vector<HeldScores>& held,
                   Novelties* novelties = nullptr) {
  problem.calendar = make_calendar(problem.schema.inputs);
  problem.data.inputs = problem.calendar.inputs;
  problem.data.x = encode(problem.schema, table, novelties);
  for (const auto& [first, rows, scores] : held)
    problem.data.x.narrow(1, first, scores.size(1)).index_copy_(0, to_indices(rows), scores);
  if (problem.data.inputs.size() > problem.schema.inputs.size() ||
      problem.schema.inputs.back().words) {
    problem.data.x = forward_rows(*problem.calendar.module, problem.data.x);
  }
  derive_learned(problem);
}

/// The rows of `table`, for a model's own `schema`.
Problem rows_for(const Table& table, const Schema& schema, Bookkeeping bookkeeping,
                 const Context& context) {
  if (const int j = exposure_column(schema.inputs); j >= 0)
    bookkeeping.exposure = schema.inputs[j].name;
  Problem problem{.bookkeeping = std::move(bookkeeping), .schema = schema};
  read_rows(table, target_names(schema), context, problem);
  return problem;
}

}  // namespace

Tensor Problem::encoded_all() const { return data.x.slice(1, 0, std::ssize(schema.inputs)); }

Tensor Problem::encoded(const Rows& rows) const { return take_rows(encoded_all(), rows); }

int Problem::time_column() const {
  const auto input = std::ranges::find_if(schema.inputs, [&](const Input& own) {
    return name_key(own.name) == name_key(bookkeeping.time);
  });
  return times.empty() || input == schema.inputs.end()
             ? -1
             : static_cast<int>(input - schema.inputs.begin());
}

std::vector<std::uint64_t> Problem::row_keys() const {
  return groups.empty() ? copy_keys(schema.inputs, data.x, data.y, train, !task->traits().residual)
                        : groups;
}

std::vector<float> Problem::weights(const Rows& rows) const {
  return data.weights.empty() ? data.weights
                              : to_vector<float>(take_rows(to_tensor(data.weights), rows));
}

Folds Problem::folds(const Rows& rows, int count, int seed,
                     std::span<const std::uint64_t> keys) const {
  if (!stated_folds.empty()) return numbered_folds(rows, stated_folds);
  if (!times.empty()) return of_new_groups(forward_folds(rows, times, count), groups, seed);
  if (!groups.empty()) keys = groups;
  if (task->classes().empty())
    return keys.empty() ? shuffled_folds(rows, count, seed)
                        : grouped_folds(rows, keys, count, seed);
  std::vector<std::uint64_t> alone(keys.empty() ? data.rows() : 0);
  std::iota(alone.begin(), alone.end(), 0);
  return grouped_folds(rows, keys.empty() ? alone : keys, count, seed, data.y);
}

Problem prepare(const Table& table, const Options& options, const Context& context,
                const ProblemOptions& wanted) {
  if (options.target.empty())
    throw UsageError(message("Name the column to predict with --target."));
  Problem problem;
  problem.bookkeeping = bookkeeping_of(options);
  problem.partition = parse_partition(options.partition, options.merge, table);
  SchemaOptions choice{options.target,
                       problem.bookkeeping.no_inputs(),
                       problem.partition.columns(),
                       wanted.only_these,
                       options.latitude,
                       options.longitude};
  choice.forced.insert(choice.forced.end(), wanted.columns.begin(), wanted.columns.end());
  for (const Names& names : {options.increasing, options.decreasing, {options.exposure}})
    std::ranges::remove_copy(names, std::back_inserter(choice.forced), "");
  for (const auto& target : options.target) {
    const auto same = [&](const std::string& name) {
      return table.find(name) == &table.column(target);
    };
    if (std::ranges::any_of(choice.forced, same) || std::ranges::any_of(options.text, same) ||
        std::ranges::count_if(options.target, same) > 1) {
      throw UsageError(
          fmt::format(R"("{}" is the target, so it cannot also be an input, decide the )"
                      R"(partition, or be a target twice.)",
                      target));
    }
  }
  for (const auto& names :
       {options.categorical, options.numeric, {options.latitude, options.longitude}}) {
    std::ranges::copy_if(names, std::back_inserter(choice.forced), [&](const std::string& name) {
      return !name.empty() && !find_name(name, choice.excluded);
    });
  }
  for (const auto& name : options.drop) {
    if (table.find(name) != nullptr) choice.excluded.push_back(name);
  }
  // It may well look like a row number.
  if (!options.time.empty() && !find_name(options.time, choice.excluded))
    choice.forced.push_back(options.time);

  read_rows(table, options.target, context, problem);
  require_rows(problem, false);
  take_task(table, options.target, choose_task(table, options, problem, &problem.choice), context,
            problem);
  if (wanted.split && options.split_column.empty() && problem.train.size() > kFewestRows) {
    split_rows(table, options, problem);
  }
  require_rows(problem, wanted.split);
  weigh_rows(table, problem);
  read_folds(table, problem);
  auto [schema, left_out] = infer_schema(table, problem.train, choice);
  problem.schema = std::move(schema);
  // In the order of their names, so that the file's own order changes nothing.
  std::ranges::stable_sort(problem.schema.inputs, [](const Input& a, const Input& b) {
    return strverscmp(name_key(a.name).c_str(), name_key(b.name).c_str()) < 0;
  });
  mark_shapes(options, *problem.task, problem.schema);
  for (const std::string& doubt : doubts_about(problem.schema)) context.note(doubt);
  keep_codes(options, problem.schema);
  problem.left_out = std::move(left_out);
  const auto held =
      add_word_scores(table, wanted.only_these ? Names() : wordy_columns(table, problem),
                      options.text, options.threads, problem);
  require_inputs(problem);
  encode_inputs(table, problem, held);
  return problem;
}

Problem prepare(const Table& table, const Schema& schema, const TaskPtr& task,
                Bookkeeping bookkeeping, const Context& context, bool warn) {
  Problem problem = rows_for(table, schema, std::move(bookkeeping), context);
  take_task(table, target_names(schema), task, context, problem);
  weigh_rows(table, problem);
  read_folds(table, problem);
  Novelties novelties;
  encode_inputs(table, problem, {}, warn ? &novelties : nullptr);
  if (!novelties.counts.empty()) context.note(novelties.message());
  return problem;
}

Problem prepare_like(const Table& table, const Model& like, const Options& options,
                     const Context& context) {
  Problem problem = rows_for(table, like.schema, bookkeeping_of(options), context);
  require_rows(problem, false);
  // The classes are those of the new rows.
  const Options own{.target = target_names(like.schema), .loss = like.task->name()};
  take_task(table, own.target, choose_task(table, own, problem), context, problem);
  weigh_rows(table, problem);
  read_folds(table, problem);
  problem.schema = widened(like.schema, table, problem.train);
  keep_codes(options, problem.schema);
  Names texts;
  for (const Input& input : problem.schema.inputs) {
    if (input.words) texts.push_back(input.source);
  }
  std::erase_if(problem.schema.inputs, [](const Input& input) { return input.words != nullptr; });
  const auto held = add_word_scores(table, {}, texts, options.threads, problem);
  if (problem.schema.inputs.size() != like.schema.inputs.size())
    throw DataError(message("{} has too little text to learn its words anew. Fit without --like.",
                            table.source));
  encode_inputs(table, problem, held);
  return problem;
}

Model start_model(const Problem& problem, Partition& partition, bool allow_negative) {
  Model model{.schema = problem.schema,
              .calendar = problem.calendar.module,
              .task = problem.task,
              .link = problem.task->link()};
  const auto never_negative = to_vector<int>(take_rows(problem.data.y, problem.train).ge(0).all(0));
  if (!allow_negative && model.task->classes().empty())
    model.floor = floor_at_zero({never_negative.begin(), never_negative.end()});
  model.typical = typical_rows(problem.schema.inputs, problem.data.x,
                               rows_by_part(partition, problem.data.x, problem.train));
  describe_spread(model.schema.inputs, problem.data.x, problem.train);
  if (const int j = problem.time_column(); j >= 0) model.schema.inputs[j].shares.clear();
  model.record.rows = std::ssize(problem.train);
  model.record.left_out = {problem.left_out.begin(), problem.left_out.end()};
  return model;
}

ModulePtr zero_network(const Problem& problem, const Partition& partition) {
  if (!problem.task->traits().residual) {
    throw UsageError(
        message("--zero needs a loss that predicts the target directly, which {} does not.",
                problem.task->name()));
  }
  if (crosses_directions(partition, problem.data.inputs)) {
    throw UsageError(message(
        "--zero cannot keep --increasing or --decreasing along a column that decides the parts."));
  }
  return constant(std::vector<double>(problem.learned.y.size(1)));
}

Score score_of(const Model& model, const Tensor& outputs, const Problem& problem,
               const Rows& rows) {
  const Task& task = *model.task;
  const Tensor y = take_rows(problem.data.y, rows);
  const auto weights = problem.weights(rows);
  Score score{.all = task.measure(outputs, y, weights)};
  if (task.classes().empty()) score.mean = weighted_means(y, weights).mean().item<double>();
  const Tensor one =
      best_constant(task, take_rows(problem.learned.y, rows), weights_at(problem.learned, rows));
  if (one.defined()) {
    const Model plain{.schema = model.schema, .task = model.task, .link = task.link()};
    score.baseline =
        task.measure(linked(plain, one.expand({y.size(0), -1}), problem.data.x, rows), y, weights);
    score.baseline->confusion.clear();
  }
  const auto& targets = problem.schema.targets;
  for (int k = 0; k < targets.size() && targets.size() > 1; ++k) {
    score.targets[targets[k].name] = measure(outputs.narrow(1, k, 1), y.narrow(1, k, 1), weights);
  }
  return score;
}

}  // namespace architope
