#pragma once

#include "nn/forest.h"
#include "task/newton.h"

namespace architope {

/// LightGBM's booster on the calling thread, as a grower of trees: the loss is the caller's.
class Booster {
 public:
  /// `bins` is float32 [rows, features] of whole numbers. `parameters` are as LightGBM reads them.
  Booster(const Tensor& bins, int outputs, const std::string& parameters);

  /// The sum of the trees so far, as [rows, outputs].
  void read_scores(std::vector<float>& scores);
  /// Adds a tree for each output, unless no split gains.
  void grow(const Parabolas& parabolas);
  /// The trees so far. Their cuts are bins, or the largest floats where one side has too few rows.
  const Trees& trees();

 private:
  using Handle = std::unique_ptr<void, int (*)(void*)>;
  std::int64_t rows_;
  Handle data_, booster_;  ///< The booster is freed first.
  Trees trees_;
  std::vector<double> by_output_;
  std::string text_ = std::string(1 << 17, ' ');
};

}  // namespace architope
