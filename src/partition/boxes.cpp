#include "partition/boxes.h"

#include <fmt/ranges.h>

#include "features/schema.h"
#include "nn/archive.h"

namespace architope {
namespace {

// A missing value stands as minus infinity, which only the bound of a free column admits.
constexpr double kFree = -std::numeric_limits<double>::infinity();

struct Boxes : Partition {
  explicit Boxes(State state)
      : Partition("boxes", std::move(state)), columns(deciding_columns(*this)) {}

  Tensor forward(const Tensor& x) override {
    if (columns.empty()) return at::zeros_like(x.select(1, 0)).to(at::kLong) - 1;
    Tensor inside;  // [rows, boxes]
    for (int j = 0; j < columns.size(); ++j) {
      Tensor v = x.slice(1, columns[j], columns[j] + 1);
      v = at::where(v.isnan(), tensor("missing"), v);
      v = v.ge(tensor("low").select(0, j)).logical_and(v.lt(tensor("high").select(0, j)));
      inside = j == 0 ? v : inside.logical_and(v);
    }
    return inside.to(at::kFloat).mm(tensor("numbers")).select(1, 0).to(at::kLong) - 1;
  }

  std::vector<int> columns;
};

const bool kBoxesRegistered = register_kind<Boxes>("boxes");

std::string describe(const Range& range, const Input& input) {
  const auto value = [&](double v) { return format_value(input, v); };
  if (range.high == point_range(0, range.low).high) {
    return fmt::format("{} = {}", input.name, value(range.low));
  }
  if (input.kind == ColumnKind::category) {
    std::vector<std::string> labels;
    for (int code = 0; code < input.levels.size(); ++code) {
      if (code >= range.low && code < range.high) labels.push_back(input.levels[code]);
    }
    return labels.size() == 1 ? fmt::format("{} = {}", input.name, labels[0])
                              : fmt::format("{} in ({})", input.name, fmt::join(labels, ", "));
  }
  if (range.low == Range().low) return fmt::format("{} < {}", input.name, value(range.high));
  if (range.high == Range().high) return fmt::format("{} >= {}", input.name, value(range.low));
  return fmt::format("{} <= {} < {}", value(range.low), input.name, value(range.high));
}

}  // namespace

Range point_range(int column, double value) {
  return {column, value, std::nextafter(value, Range().high)};
}

std::string describe(const Box& box, const std::vector<Input>& inputs) {
  std::vector<std::string> conditions;
  conditions.reserve(box.ranges.size());
  for (const Range& range : box.ranges) conditions.push_back(describe(range, inputs[range.column]));
  return fmt::format("{}", fmt::join(conditions, " and "));
}

bool overlap(const Box& first, const Box& second) {
  for (const Range& a : first.ranges) {
    for (const Range& b : second.ranges) {
      if (a.column == b.column && (a.high <= b.low || b.high <= a.low)) return false;
    }
  }
  return true;
}

PartitionPtr box_partition(const std::vector<Box>& boxes, const std::vector<Input>& inputs) {
  std::vector<int> columns;
  for (const Box& box : boxes) {
    for (const Range& range : box.ranges) {
      if (std::ranges::count(columns, range.column) == 0) columns.push_back(range.column);
    }
  }
  const Tensor low = at::full({std::ssize(columns), std::ssize(boxes)}, kFree, at::kDouble);
  const Tensor high = -low;
  std::map<std::string, std::size_t> indices;
  std::vector<std::string> names, rules;
  std::vector<float> numbers;
  for (const Box& box : boxes) {
    for (const Range& range : box.ranges) {
      const auto j = std::ranges::find(columns, range.column) - columns.begin();
      low.accessor<double, 2>()[j][numbers.size()] = range.low;
      high.accessor<double, 2>()[j][numbers.size()] = range.high;
    }
    const auto [entry, fresh] = indices.emplace(box.part, names.size());
    if (fresh) {
      names.push_back(box.part);
      rules.emplace_back();
    }
    rules[entry->second] += (fresh ? "" : ", or ") + describe(box, inputs);
    numbers.push_back(static_cast<float>(entry->second + 1));
  }
  return std::make_shared<Boxes>(State{{{"names", names}, {"rules", rules}, {"columns", columns}},
                                       {},
                                       {{"low", low},
                                        {"high", high},
                                        {"numbers", to_tensor(numbers).unsqueeze(1)},
                                        {"missing", at::full({1}, kFree, at::kDouble)}}});
}

std::vector<Box> boxes_of(const Partition& partition) {
  if (partition.kind() != "boxes") return {};
  State state = partition.state();
  const std::vector<int> columns = deciding_columns(partition);
  const auto low = state.buffers["low"].accessor<double, 2>();
  const auto high = state.buffers["high"].accessor<double, 2>();
  std::vector<Box> boxes;
  for (const int number : to_vector<int>(state.buffers["numbers"])) {
    Box box{partition.names().at(number - 1)};
    for (int j = 0; j < columns.size(); ++j) {
      const auto b = std::ssize(boxes);
      if (low[j][b] != kFree) box.ranges.push_back({columns[j], low[j][b], high[j][b]});
    }
    boxes.push_back(std::move(box));
  }
  return boxes;
}

std::vector<int> deciding_columns(const Partition& partition) {
  return whole_numbers(partition.settings().value("columns", Json::array()));
}

}  // namespace architope
