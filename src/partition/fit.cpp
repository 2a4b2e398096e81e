#include "base/fields.h"
#include "base/names.h"
#include "features/schema.h"
#include "partition/boxes.h"
#include "partition/kmeans.h"
#include "partition/spec.h"

namespace architope {
namespace {

std::map<std::string, PartitionFitter>& partition_fitters() {
  static std::map<std::string, PartitionFitter> by_name;
  return by_name;
}

void limit_parts(std::size_t count) {
  if (count <= kMaxParts) return;
  throw DataError(
      fmt::format(R"(The partition has more than the limit of {} parts. Cut a number at )"
                  R"(a few points, as in "age@18,65", or choose another column.)",
                  kMaxParts));
}

Range cell_of(int column, const std::vector<double>& cuts, double value) {
  if (cuts.empty()) return point_range(column, value);
  const auto above = std::ranges::upper_bound(cuts, value);
  return {column, above == cuts.begin() ? Range().low : above[-1],
          above == cuts.end() ? Range().high : *above};
}

/// One box for each combination of values, or of intervals between cuts, that enough of `rows`
/// hold.
std::vector<Box> occupied_cells(const PartitionSpec& spec, const Dataset& data, const Rows& rows) {
  std::vector<int> columns;
  columns.reserve(spec.axes.size());
  for (const auto& axis : spec.axes) columns.push_back(input_index(data.inputs, axis.column));
  const auto x = data.x.accessor<double, 2>();
  std::map<std::vector<double>, int> corners;
  std::vector<double> corner(columns.size());
  for (const auto row : rows) {
    const auto unknown = [&](int j) {
      return std::isnan(x[row][j]) ||
             (data.inputs[j].kind == ColumnKind::category && x[row][j] < 0);
    };
    if (std::ranges::any_of(columns, unknown)) continue;
    for (int j = 0; j < columns.size(); ++j) {
      corner[j] = cell_of(columns[j], spec.axes[j].cuts, x[row][columns[j]]).low;
    }
    ++corners[corner];
    limit_parts(corners.size());
  }
  std::vector<Box> boxes;
  for (const auto& [low, count] : corners) {
    if (count < kPooledRows) continue;
    Box& box = boxes.emplace_back();
    for (int j = 0; j < columns.size(); ++j) {
      box.ranges.push_back(cell_of(columns[j], spec.axes[j].cuts, low[j]));
      box.part += j == 0 ? "" : " / ";
      box.part += spec.axes[j].cuts.empty() ? format_value(data.inputs[columns[j]], low[j])
                                            : describe(Box{{}, {box.ranges[j]}}, data.inputs);
    }
  }
  return boxes;
}

/// FROM and INTO. Names may hold "=" too, so the cut is at the first that ends a part's name.
std::pair<std::string, std::string> sides_of(const std::string& merge,
                                             const std::vector<std::string>& names) {
  auto cut = merge.find('=');
  while (cut != merge.npos && !find_name(merge.substr(0, cut), names))
    cut = merge.find('=', cut + 1);
  if (cut == merge.npos) cut = merge.find('=');
  return {merge.substr(0, cut), merge.substr(cut + 1)};
}

/// A label too rare to be stored has no box to merge, so its rows stay in no part.
void merge_parts(const PartitionSpec& spec, std::vector<Box>& boxes) {
  std::vector<std::string> names;
  names.reserve(boxes.size());
  for (const Box& box : boxes) names.push_back(box.part);
  for (const std::string& merge : spec.merges) {
    const auto [from, into] = sides_of(merge, names);
    if (!find_name(from, names) && find_name(from, spec.labels)) continue;
    const std::string old_name = boxes[part_index(names, from)].part;
    const auto taker = find_name(into, names);
    const std::string new_name = taker ? boxes[*taker].part : into;
    for (Box& box : boxes) {
      if (box.part == old_name) box.part = new_name;
    }
  }
}

std::vector<Box> stated_boxes(const PartitionSpec& spec, const std::vector<Input>& inputs) {
  limit_parts(spec.boxes.size());
  std::vector<Box> boxes;
  for (const auto& stated : spec.boxes) {
    Box box{stated.name};
    for (const auto& [column, range] : stated.ranges) {
      box.ranges.push_back({input_index(inputs, column), range[0], range[1]});
    }
    for (const Box& earlier : boxes) {
      if (!overlap(earlier, box)) continue;
      throw UsageError(
          fmt::format(R"(The boxes "{}" and "{}" overlap. A row can be in one part )"
                      R"(only, so narrow one; a range holds its low end, not its high.)",
                      earlier.part, box.part));
    }
    boxes.push_back(std::move(box));
  }
  return boxes;
}

}  // namespace

bool register_partition(const std::string& name, PartitionFitter fitter) {
  partition_fitters()[name] = std::move(fitter);
  return true;
}

int part_index(const std::vector<std::string>& names, const std::string& name) {
  if (const auto index = find_name(name, names)) return static_cast<int>(*index);
  throw DataError(fmt::format(R"(There is no part "{}". {})", name, suggest(name, names)));
}

PartitionPtr fit_partition(const PartitionSpec& spec, const Dataset& data, const Rows& rows,
                           std::uint64_t seed) {
  using Kind = PartitionSpec::Kind;
  if (spec.kind == Kind::kmeans) {
    std::vector<int> columns;
    for (const auto& name : spec.columns()) columns.push_back(input_index(data.inputs, name));
    return kmeans_partition(data, rows, columns, spec.clusters, seed);
  }
  if (spec.kind == Kind::registered) {
    if (!partition_fitters().contains(spec.name)) {
      throw UsageError(
          fmt::format(R"(partition.kind "{}" was not passed to register_partition.)", spec.name));
    }
    return partition_fitters()[spec.name](data.inputs, take_rows(data.x, rows), spec.settings);
  }
  std::vector<Box> boxes = spec.kind == Kind::columns ? occupied_cells(spec, data, rows)
                                                      : stated_boxes(spec, data.inputs);
  merge_parts(spec, boxes);
  return box_partition(boxes, data.inputs);
}

std::vector<Rows> rows_by_part(Partition& partition, const Tensor& x, const Rows& rows) {
  std::vector<Rows> by_part(partition.size() + 1);
  const auto parts = to_vector<int>(forward_rows(partition, x, rows));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    by_part.at(parts[i] < 0 ? partition.size() : parts[i]).push_back(rows[i]);
  }
  return by_part;
}

}  // namespace architope
