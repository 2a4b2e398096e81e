#pragma once

#include <filesystem>

#include "architope/nn.h"
#include "architope/schema.h"

namespace architope {

/// Conformal intervals: a prediction, give or take `spread` times a quantile of the part's scores.
struct Intervals {
  ModulePtr spread;  ///< Positive; null in a model with no intervals.
  /// float64 [count, targets], rising: |error| / spread on held-out rows. There is one for each
  /// part and one for rows in none; where it is undefined, `pooled` serves.
  std::vector<Tensor> scores;
  Tensor pooled;
};

struct Prediction {
  Tensor values;        ///< float64 [rows, targets]
  Tensor part;          ///< int64 [rows], into `Model::part_names()`.
  Tensor lower, upper;  ///< Like `values`, if an interval was asked for.
};

/// A whole model: raw columns in, the target in its own units out.
struct Model {
  Schema schema;
  ModulePtr calendar;  ///< Appends what follows from dates; the modules below take its output.
  std::shared_ptr<ArchitopeModule> network;
  ModulePtr floor;  ///< Keeps targets that are never negative from being predicted so; may be null.
  Intervals intervals;
  Tensor typical;       ///< float64 [part names, inputs]: each part's median row; may be undefined.
  Tensor fingerprints;  ///< int32 hashes of the training rows, for `refit`; may be undefined.
  Json card = Json::object();  ///< How the model was made, and how well it did.

  /// The parts, and last a name for the rows in none.
  [[nodiscard]] std::vector<std::string> part_names() const;
  /// How to read a file for this model, given the user's own options.
  [[nodiscard]] ReadOptions read_options(ReadOptions options = {}) const;

  /// `x` is as from `encode`. `interval` is a coverage such as 0.9, or 0 for none; 0 threads means
  /// one for each core.
  [[nodiscard]] Prediction predict(const Tensor& x, double interval = 0, int threads = 1) const;
  [[nodiscard]] Prediction predict(const Table& table, double interval = 0, int threads = 1) const;

  /// float64 [rows, inputs, targets]: each column's signed share of the difference between a row's
  /// prediction and that of its part's typical row. The shares add up to the difference.
  [[nodiscard]] Tensor explain(const Tensor& x, int threads = 1) const;
};

void save_model(const Model& model, const std::filesystem::path& path);
/// Runs no code from the file. One that is cut short, damaged or too new is a DataError.
Model load_model(const std::filesystem::path& path);

/// 0.9, or 0 if the model has too few held-out errors to promise that.
double usual_interval(const Model& model);

/// TorchScript if the name ends in ".pt", and ONNX if in ".onnx". The export's intervals, if the
/// model has any, have the coverage `interval`.
void export_model(const Model& model, const std::filesystem::path& path, double interval = 0.9);

}  // namespace architope
