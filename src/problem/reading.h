#pragma once

#include "architope/workflow.h"
#include "jobs/runner.h"

// From the options of a command to what the layers below it take.
namespace architope {

/// The columns that say something about rows, and are not predicted from. Each may be empty.
struct Bookkeeping {
  std::string split, weight, group, fold;
  std::string time, exposure;  ///< Unlike the others, these are inputs too.

  /// Those of the first four that are named.
  [[nodiscard]] Names no_inputs() const;
};

template <class O>
Bookkeeping bookkeeping_of(const O& options) {
  Bookkeeping columns{options.split_column, options.weight};
  if constexpr (requires { options.group; }) {
    columns.group = options.group;
    columns.time = options.time;
  }
  if constexpr (requires { options.fold_column; }) columns.fold = options.fold_column;
  if constexpr (requires { options.exposure; }) columns.exposure = options.exposure;
  return columns;
}

template <class O>
Machine machine_of(const O& options) {
  Machine machine{{options.engine, options.device, options.precision}, options.threads};
  if constexpr (requires { options.time_limit; }) machine.time_limit = options.time_limit;
  return machine;
}

/// `context`, whose notes are also kept in `notes`.
inline Context noting(Context context, Names& notes) {
  context.note = [&notes, tell = context.note](const std::string& note) {
    notes.push_back(note);
    tell(note);
  };
  return context;
}

/// How to read the cells of `options.data`.
template <class O>
ReadOptions reading(const O& options, const Context& context) {
  ReadOptions read{.encoding = options.encoding,
                   .date_format = options.date_format,
                   .decimal = options.decimal,
                   .missing = options.missing,
                   .numeric = options.numeric,
                   .warn = context.note,
                   .threads = options.threads};
  if constexpr (requires { options.genuine; }) {
    const Bookkeeping columns = bookkeeping_of(options);
    read.genuine = options.genuine;
    read.required = columns.no_inputs();
    if (!columns.time.empty()) read.required.push_back(columns.time);
  }
  return read;
}

/// How `read_training_table`, `read_scored_table` and `read_refit_table` read.
ReadOptions training_reading(const Options& options, const Context& context);
ReadOptions scored_reading(const Model& model, const EvaluateOptions& options,
                           const Context& context);
ReadOptions refit_reading(const Model& model, const RefitOptions& options, const Context& context);

}  // namespace architope
