#pragma once

#include "architope/model.h"

namespace architope {

/// The whole model as one module, for prediction and for tracing. From encoded rows it gives
/// float64 columns: the targets, the part, and with an interval the lower and then the upper
/// bounds.
ModulePtr predictor(const Model& model, double interval);

/// Divides a `predictor`'s output.
Prediction split_prediction(const Tensor& columns, std::int64_t targets);

/// The bytes of a model file, as a model.
Model unpack_model(std::string_view bytes);

}  // namespace architope
