#pragma once

#include "architope/workflow.h"
#include "features/calendar.h"
#include "features/schema.h"
#include "jobs/folds.h"
#include "model/predictor.h"
#include "partition/spec.h"
#include "problem/reading.h"

namespace architope {

/// A table made ready for training: encoded, divided, and with its rules for holding rows out.
struct Problem {
  std::string source;
  Bookkeeping bookkeeping;
  Schema schema;
  std::vector<std::pair<std::string, std::string>> left_out;
  Calendar calendar;
  Dataset data;  ///< The schema's columns, then the calendar's.
  /// The same as learners get it. With an exposure, the targets are rates, each weighs by its
  /// exposure, and that column is 1.
  Dataset learned;
  TaskPtr task;
  std::string choice;  ///< If the task was left open, a sentence on which it is.
  Rows train, test;
  PartitionSpec partition;
  std::vector<std::uint64_t> groups;  ///< By row; empty without --group.
  std::vector<double> times;          ///< By row; empty without --time.
  std::vector<int> stated_folds;      ///< By row, from 0; empty without --fold-column.

  /// The input that --time names, or -1.
  [[nodiscard]] int time_column() const;
  /// Whether the options leave it open how rows are held out.
  [[nodiscard]] bool is_held_out_at_random() const {
    return groups.empty() && times.empty() && stated_folds.empty();
  }

  /// The schema's columns of `rows`, as `Model::predict` takes them.
  [[nodiscard]] Tensor encoded(const Rows& rows) const;
  [[nodiscard]] Tensor encoded_all() const;
  /// By row: equal for the rows of one group or, without --group, for copies of one record.
  [[nodiscard]] std::vector<std::uint64_t> row_keys() const;
  [[nodiscard]] std::vector<float> weights(const Rows& rows) const;
  /// As stated, forward in time or by group, if the options say so; otherwise as `keys` hold rows
  /// together or, with no keys, as scikit-learn would.
  [[nodiscard]] Folds folds(const Rows& rows, int count, int seed,
                            std::span<const std::uint64_t> keys = {}) const;
};

struct ProblemOptions {
  bool split = false;                ///< Whether to hold out test rows if no column says which.
  std::vector<std::string> columns;  ///< Inputs that stated features need.
  bool only_these = false;
};

/// Learns the schema from the training rows.
Problem prepare(const Table& table, const Options& options, const Context& context,
                const ProblemOptions& wanted = {});

/// With a model's own schema and task. `warn` is whether to tell of cells that the schema does not
/// cover.
Problem prepare(const Table& table, const Schema& schema, const TaskPtr& task,
                Bookkeeping bookkeeping, const Context& context, bool warn = true);

/// With the schema of `like`, widened to cover the training rows.
Problem prepare_like(const Table& table, const Model& like, const Options& options,
                     const Context& context);

/// A model of the problem's columns, which still lacks its network.
Model start_model(const Problem& problem, Partition& partition, bool allow_negative);

/// For a part that is declared to be exactly 0.
ModulePtr zero_network(const Problem& problem, const Partition& partition);

/// The figures of `outputs`, which are for `rows`.
Score score_of(const Model& model, const Tensor& outputs, const Problem& problem, const Rows& rows);

}  // namespace architope
