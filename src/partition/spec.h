#pragma once

#include "architope/registry.h"
#include "features/dataset.h"

namespace architope {

/// A partition as a user states it.
struct PartitionSpec {
  enum class Kind { none, automatic, columns, boxes, kmeans, registered };
  struct Axis {
    std::string column;
    std::vector<double> cuts;  ///< Empty: each value is a part.
  };
  struct NamedBox {
    std::string name;
    std::map<std::string, std::array<double, 2>> ranges;
  };

  Kind kind = Kind::none;
  std::vector<Axis> axes;
  std::vector<NamedBox> boxes;
  int clusters = 0;
  std::string name;  ///< Of a registered partition.
  Json settings;
  std::vector<std::string> merges;  ///< FROM=INTO
  std::vector<std::string> labels;  ///< All that the table has in the axes, if there are merges.

  [[nodiscard]] std::vector<std::string> columns() const;
};

/// `stated` is "none", "auto", "A", "A+B", "A@1,2", "kmeans4:A+B" or an object; `merges` hold
/// "FROM=INTO". A column's own name is always read as that column.
PartitionSpec parse_partition(const Json& stated, const std::vector<std::string>& merges,
                              const Table& table);

/// Fits on `rows` alone. "none" and "auto" give a partition of no parts.
PartitionPtr fit_partition(const PartitionSpec& spec, const Dataset& data, const Rows& rows,
                           std::uint64_t seed);

/// The index of a named part. An absent one is a DataError that suggests the nearest.
int part_index(const std::vector<std::string>& names, const std::string& name);

/// `rows` by part. The last list, one past the parts, has the rows that are in none.
std::vector<Rows> rows_by_part(Partition& partition, const Tensor& x, const Rows& rows);

}  // namespace architope
