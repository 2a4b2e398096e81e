#pragma once

#include <filesystem>

#include "architope/nn.h"
#include "architope/record.h"
#include "architope/schema.h"
#include "architope/task.h"

namespace architope {

/// Conformal intervals: their reach is `spread` times a quantile of the part's scores.
struct Intervals {
  /// From a row's columns followed by its predictions, to a positive size below each target and
  /// then one above. Null in a model with no intervals.
  ModulePtr spread;
  /// float64 [count, 2 targets], rising: evenly spaced quantiles of miss / spread on held-out rows,
  /// or [count, targets] if the two ends share them.
  /// There is one for each part and one for rows in none; where it is undefined, `pooled` serves.
  std::vector<Tensor> scores;
  Tensor pooled;
};

/// What `fit` or `refit` made for one part, or for f_0.
struct PartModel {
  /// The first and last value that training saw in a column of dates.
  struct Dates {
    int column = 0;
    double low = 0, high = 0;
  };

  ModulePtr base;        ///< Null in a part that is left to f_0.
  ModulePtr correction;  ///< Added to `base`; may be null.
  ModulePtr beyond;      ///< Takes over from those two outside `dates`; may be null.
  ModulePtr spread;      ///< Null in a part that has the spread of f_0.
  double widening = 1;   ///< Of its own `spread`, outside `dates`.
  ModulePtr drift;       ///< Added to that widened spread; may be null.
  std::vector<Dates> dates;
};

struct Prediction {
  Tensor values;        ///< float64 [rows, targets]. A class is an index into `Task::classes`.
  Tensor part;          ///< int64 [rows], into `Model::part_names()`.
  Tensor lower, upper;  ///< Like `values`, if an interval was asked for.
  Tensor set;  ///< bool [rows, classes], in place of those two: the classes that a row may have.
  /// float64 [rows]: the task's further outputs, by name.
  std::map<std::string, Tensor> further;
};

/// A whole model: raw columns in, the target in its own units out.
struct Model {
  Schema schema;
  ModulePtr calendar;  ///< Appends what follows from dates; the modules below take its output.
  std::shared_ptr<ArchitopeModule> network;  ///< Gives the task's scores.
  ModulePtr floor;  ///< Keeps targets that are never negative from being predicted so; may be null.
  Intervals intervals;
  Tensor typical;  ///< float64 [part names, inputs]: each part's median row; may be undefined.
  TaskPtr task = make_task("mae");
  ModulePtr link;  ///< The task's, after any calibration; may be null.
  /// What `network` and the spread are composed of, as `part_names`. Empty unless `fit` made them.
  std::vector<PartModel> parts;
  Record record;

  /// The parts, and last a name for the rows in none.
  [[nodiscard]] std::vector<std::string> part_names() const;
  /// In words, which rows one of those holds.
  [[nodiscard]] std::string part_rule(int part) const;
  /// How to read a file for this model, given the user's own options.
  [[nodiscard]] ReadOptions read_options(ReadOptions options = {}) const;

  /// `x` is as from `encode`. `interval` is a coverage such as 0.9, or 0 for none; 0 threads means
  /// one for each core.
  [[nodiscard]] Prediction predict(const Tensor& x, double interval = 0, int threads = 1) const;
  [[nodiscard]] Prediction predict(const Table& table, double interval = 0, int threads = 1) const;

  /// float64 [rows, part names]: how likely each row is to belong to each part. Only near a learned
  /// border is that other than 0 or 1.
  [[nodiscard]] Tensor part_probabilities(const Tensor& x, int threads = 1) const;

  /// float64 [rows, inputs, targets]: each column's signed share of the difference between a row's
  /// prediction and that of its part's typical row. The shares add up to the difference.
  /// Of two classes it explains the probability of the second, and of more that of the likeliest.
  [[nodiscard]] Tensor explain(const Tensor& x, int threads = 1) const;
};

/// The contents of a model file.
std::string model_to_bytes(const Model& model);
/// Runs no code from the bytes. If they are cut short, damaged or too new, that is a DataError.
Model model_from_bytes(std::string_view bytes);

void save_model(const Model& model, const std::filesystem::path& path);
Model load_model(const std::filesystem::path& path);

/// The object that `inspect --json` prints.
Json inspect(const Model& model);

/// 0.9, or 0 if the model has too few held-out errors to promise that.
double usual_interval(const Model& model);

enum class ExportFormat { torchscript, onnx };

/// The export's intervals, if the model has any, have the coverage `interval`.
std::string export_to_bytes(const Model& model, ExportFormat format, double interval = 0.9);
/// TorchScript if the name ends in ".pt", and ONNX if in ".onnx".
void export_model(const Model& model, const std::filesystem::path& path, double interval = 0.9);

}  // namespace architope
