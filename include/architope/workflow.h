#pragma once

#include "architope/metrics.h"
#include "architope/model.h"
#include "architope/options.h"

// The commands, as functions. They write a file only where an option or the context names one.
namespace architope {

/// Reads `options.data` as `fit` and `compare` do.
Table read_training_table(const Options& options, const Context& context = {});

Model fit(Table table, const Options& options, const Context& context = {});

struct ComparedModel {
  std::string name;
  Model model;
  Metrics train, test;
  double total_seconds = 0;     ///< T-time: the CPU time of all its parts' searches.
  double parallel_seconds = 0;  ///< P-time: that of the longest.
  double fallback_seconds = 0;  ///< That of f_0, which the other two leave out.
  Json chosen;                  ///< The winning settings, by part.
  std::vector<double> repeats;  ///< Test MAE under each seed.
};

std::vector<ComparedModel> compare(Table table, const Options& options,
                                   const Context& context = {});

struct Refit {
  struct Part {
    std::string name;
    std::int64_t rows = 0;
    double old_error = 0, new_error = 0;  ///< On held-out rows of the new table.
    bool replaced = false;
    std::string uses;  ///< What replaces the old model, in words.
  };
  Model model;
  std::vector<Part> parts;
};

/// Reads `options.data` with the model's columns and targets, as `refit` needs it.
Table read_refit_table(const Model& model, const RefitOptions& options,
                       const Context& context = {});

/// Retrains the parts in `options.part` on their rows of `table`; all other predictions stay as
/// they are. With no part named, it updates the whole model from those rows.
Refit refit(const Model& model, const Table& table, const RefitOptions& options,
            const Context& context = {});

/// Streams `options.data` to `options.out`, or to standard output.
void predict_file(const Model& model, const PredictOptions& options, const Context& context = {});

/// Reads `options.data` with the model's columns and targets, as `evaluate` needs it.
Table read_scored_table(const Model& model, const EvaluateOptions& options,
                        const Context& context = {});

/// The object that `evaluate --json` prints.
Json evaluate(const Model& model, const Table& table, const EvaluateOptions& options = {},
              const Context& context = {});

/// A composite pattern of `options.kind`: columns x1 and on, the true `part`, and `y`.
Table generate(const GenerateOptions& options);

}  // namespace architope
