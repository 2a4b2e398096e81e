#pragma once

#include "architope/model.h"

namespace architope {

/// Some columns of a `predictor`'s result.
struct Output {
  std::string name;
  std::int64_t first = 0, count = 0;
};

/// "prediction", "part", with `interval` "lower" and "upper", and then the task's further outputs.
std::vector<Output> outputs_of(const Model& model, bool interval);

/// The whole model as one module, for prediction and for tracing. From encoded rows it gives one
/// float64 matrix, laid out as `outputs_of` says.
ModulePtr predictor(const Model& model, double interval);

/// What the network's scores stand for.
struct Linked {
  Tensor values;   ///< [rows, targets]
  Tensor further;  ///< [rows, the task's further outputs]; may be undefined.
};

Linked linked(const Model& model, const Tensor& scores);
Linked linked(const Model& model, const Prediction& prediction);

}  // namespace architope
