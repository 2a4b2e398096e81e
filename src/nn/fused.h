#pragma once

#include <ATen/EmptyTensor.h>

#include "nn/dense.h"
#include "nn/tensors.h"

// For modules that define themselves in tensor operations, and have a plain loop as a faster twin.
namespace architope {

/// Whether a loop may read `x` as rows of `T`, at least `width` wide.
template <class T>
bool may_loop(const Tensor& x, std::int64_t width) {
  return may_fuse(x) && x.scalar_type() == c10::CppTypeToScalarType<T>::value && x.dim() == 2 &&
         x.size(1) >= width && x.is_contiguous();
}

/// A module's buffer as a vector of `size` values. A model file may hold any other size.
template <class T>
std::vector<T> values_of(const Tensor& buffer, std::size_t size) {
  TORCH_CHECK(buffer.defined() && buffer.numel() == size, "expected a buffer of ", size, " values");
  return to_vector<T>(buffer);
}

/// Indices of the columns that a module reads.
struct ColumnList {
  explicit ColumnList(const Tensor& buffer) : at(values_of<int>(buffer, buffer.numel())) {
    for (const int column : at) {
      TORCH_CHECK(column >= 0, "expected the index of a column, got ", column);
      width = std::max<std::int64_t>(width, column + std::int64_t{1});
    }
  }
  std::vector<int> at;
  std::int64_t width = 0;  ///< The least that holds them all.
};

/// Uninitialised [rows, columns], past the dispatcher, which costs more than one row's arithmetic.
template <class T>
Tensor new_rows(std::int64_t rows, std::int64_t columns) {
  return at::detail::empty_cpu({rows, columns}, c10::CppTypeToScalarType<T>::value);
}

/// out[r, j] = cell(row r of x, j)
template <class In, class Out, class Cell>
Tensor map_cells(const Tensor& x, std::int64_t columns, const Cell& cell) {
  const std::int64_t rows = x.size(0), width = x.size(1);
  Tensor result = new_rows<Out>(rows, columns);
  const In* row = x.const_data_ptr<In>();
  Out* out = result.data_ptr<Out>();
  for (std::int64_t r = 0; r < rows; ++r, row += width) {
    for (std::int64_t j = 0; j < columns; ++j) *out++ = static_cast<Out>(cell(row, j));
  }
  return result;
}

}  // namespace architope
