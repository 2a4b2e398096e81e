#pragma once

#include "features/dataset.h"

// Whether new rows spread as the training rows did.
namespace architope {

/// Sets the `cuts` and `shares` of each input that can drift. Dates move on as a matter of course.
void describe_spread(std::vector<Input>& inputs, const Tensor& x, const Rows& rows);

/// Counts rows into those cells, block by block.
class Drift {
 public:
  Drift(const std::vector<Input>& inputs, std::int64_t training_rows);
  /// `x` is as from `encode`.
  void add(const Tensor& x);
  /// Names the columns that have moved well beyond chance; empty if there are none.
  [[nodiscard]] std::string message() const;

 private:
  const std::vector<Input>& inputs_;
  std::vector<std::vector<double>> counts_;
  double training_rows_, rows_ = 0;
};

}  // namespace architope
