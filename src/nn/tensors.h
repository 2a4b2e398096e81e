#pragma once

#include <ATen/ATen.h>

#include <cstdint>
#include <span>
#include <vector>

#include "architope/module.h"
#include "base/hash.h"
#include "base/rows.h"

namespace architope {

template <class T>
Tensor to_tensor(const std::vector<T>& values) {
  return at::tensor(at::ArrayRef<T>(values), c10::CppTypeToScalarType<T>::value);
}

inline Tensor to_indices(const std::vector<int>& values) { return to_tensor(values).to(at::kLong); }

template <class T>
std::vector<T> to_vector(const Tensor& tensor) {
  const Tensor dense = tensor.to(c10::CppTypeToScalarType<T>::value).contiguous();
  return {dense.data_ptr<T>(), dense.data_ptr<T>() + dense.numel()};
}

inline Tensor take_rows(const Tensor& tensor, std::span<const std::int32_t> rows) {
  return tensor.index_select(0, at::tensor(at::ArrayRef<int>(rows.data(), rows.size()), at::kInt));
}

/// The transpose of the float64 matrix `x`, times `x`.
Tensor gram_of(const Tensor& x);

/// The Cholesky factor of `gram` with `ridge` added to its diagonal, and the solution for `right`.
Tensor factor_with_ridge(const Tensor& gram, double ridge);
Tensor solve_with_ridge(const Tensor& gram, double ridge, const Tensor& right);

Tensor uniform(at::IntArrayRef sizes, double bound, std::uint64_t seed);

/// `module` on the rows of `x`, with no gradient, a block at a time so that memory stays small.
Tensor forward_rows(Module& module, const Tensor& x, int threads = 1);
Tensor forward_rows(Module& module, const Tensor& x, const Rows& rows, int threads = 1);

/// Of one row of a float64 matrix whose cells lie side by side in each row.
std::uint64_t hash_row(const Tensor& matrix, std::int64_t row, std::uint64_t seed = 0);
std::uint64_t hash_values(const Tensor& tensor, std::uint64_t seed = 0);

}  // namespace architope
