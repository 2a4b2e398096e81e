#pragma once

#include "architope/model.h"

namespace architope {

/// Some columns of a `predictor`'s result.
struct Output {
  std::string name;
  std::int64_t first = 0, count = 0;
};

/// "prediction", "part", with `interval` "lower" and "upper" or else "set", and then the task's
/// further outputs.
std::vector<Output> outputs_of(const Model& model, bool interval);

/// The whole model as one module, for prediction and for tracing. From encoded rows it gives one
/// float64 matrix, laid out as `outputs_of` says.
ModulePtr predictor(const Model& model, double interval);

/// The task's outputs: float64 [rows, targets and then further outputs]. The `scores` are those of
/// `rows` of `x`.
Tensor linked(const Model& model, const Tensor& scores, const Tensor& x, const Rows& rows);
Tensor linked(const Model& model, const Prediction& prediction);

/// A column for each target, called `name` or, if there are several, `name_TARGET`.
std::vector<Column> target_columns(const Model& model, const std::string& name,
                                   const Tensor& values);

/// The task's `outputs` as a user reads them, with a class as the table spelled it.
std::vector<Column> prediction_columns(const Model& model, const Tensor& outputs);

}  // namespace architope
