#pragma once

#include <cstdint>
#include <vector>

namespace architope::kernels {

/// Learned vectors for the last columns of a network's input.
///
/// Such a column holds a position. Each of its lookups reads the table at `offset + scale *
/// position`, between two rows if that is no whole number, and the column's vector is their sum.
/// A label has one lookup. A number has several, from coarse to fine.
struct Embedding {
  struct Lookup {
    int column = 0;  ///< Among the embedded ones. Lookups are in the order of their columns.
    int offset = 0, rows = 0;  ///< Its share of the table, of 2 rows or more.
    float scale = 1;
    float gain = 1;  ///< Multiplies what is read, and so sets how fast it is learned.
  };
  std::vector<Lookup> lookups;
  int size = 0;  ///< Of a vector.

  [[nodiscard]] int columns() const { return lookups.empty() ? 0 : lookups.back().column + 1; }
  [[nodiscard]] int width() const { return columns() * size; }
  [[nodiscard]] int rows() const {
    return lookups.empty() ? 0 : lookups.back().offset + lookups.back().rows;
  }
};

/// x [rows, plain + columns] -> out [rows, width + plain]: the vectors, then the plain columns.
/// `table` is [embedding's rows, size].
void embed_rows(const Embedding& embedding, const float* table, const float* x, std::int64_t rows,
                int plain, float* out);

}  // namespace architope::kernels
