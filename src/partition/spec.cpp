#include "partition/spec.h"

#include <charconv>

#include "base/fields.h"
#include "base/text.h"
#include "partition/boxes.h"

namespace architope {
namespace {

PartitionSpec::Axis parse_axis(const std::string& text, const Table& table) {
  const auto at = text.rfind('@');
  if (at == std::string::npos || table.find(text) != nullptr) return {table.column(text).name};
  const Column& column = table.column(text.substr(0, at));
  PartitionSpec::Axis axis{column.name};
  for (const std::string& piece : split_at(text.substr(at + 1), ',')) {
    const auto cut = to_number(piece);
    if (!cut || (!axis.cuts.empty() && cut <= axis.cuts.back()) ||
        column.kind == ColumnKind::category) {
      axis.cuts.clear();
      break;
    }
    axis.cuts.push_back(*cut);
  }
  if (axis.cuts.empty()) {
    throw UsageError(fmt::format(
        R"(The partition "{}" needs a column of numbers and rising cuts, as in "age@18,65".)",
        text));
  }
  return axis;
}

void parse_text(std::string text, const Table& table, PartitionSpec& spec) {
  using Kind = PartitionSpec::Kind;
  if (text == "none" || text == "auto") {
    spec.kind = text == "none" ? Kind::none : Kind::automatic;
    return;
  }
  spec.kind = Kind::columns;
  const auto colon = text.find(':');
  if (table.find(text) == nullptr && text.starts_with("kmeans") && colon != std::string::npos) {
    spec.kind = Kind::kmeans;
    std::from_chars(text.data() + 6, text.data() + colon, spec.clusters);
    if (spec.clusters < 2 || spec.clusters > kMaxParts) {
      throw UsageError(
          fmt::format(R"(k-means needs from 2 to {} clusters, as in "kmeans4:x+y".)", kMaxParts));
    }
    text.erase(0, colon + 1);
  }
  for (const auto& axis : table.find(text) != nullptr ? std::vector{text} : split_at(text, '+')) {
    spec.axes.push_back(parse_axis(axis, table));
  }
  if (spec.axes.empty()) throw UsageError("The partition names no column. Pass one, auto or none.");
}

PartitionSpec::NamedBox parse_box(Fields& fields, const Table& table) {
  PartitionSpec::NamedBox box;
  fields.read("name", box.name);
  const Json& ranges = fields["ranges"];
  fields.finish();
  if (box.name.empty()) fields.refuse("name", "text");
  const char* expected = "columns of numbers with [low, high], low < high, null for no bound";
  if (!ranges.is_object() || ranges.empty()) fields.refuse("ranges", expected);
  for (const auto& [name, bounds] : ranges.items()) {
    const auto valid = [](const Json& bound) { return bound.is_null() || bound.is_number(); };
    if (!bounds.is_array() || bounds.size() != 2 || !std::ranges::all_of(bounds, valid)) {
      fields.refuse("ranges", expected);
    }
    const double low = bounds[0].is_null() ? Range().low : bounds[0].get<double>();
    const double high = bounds[1].is_null() ? Range().high : bounds[1].get<double>();
    if (low >= high || table.column(name).kind == ColumnKind::category)
      fields.refuse("ranges", expected);
    box.ranges[table.column(name).name] = {low, high};
  }
  return box;
}

}  // namespace

std::vector<std::string> PartitionSpec::columns() const {
  std::vector<std::string> names;
  names.reserve(axes.size());
  for (const Axis& axis : axes) names.push_back(axis.column);
  for (const NamedBox& box : boxes) {
    for (const auto& [column, range] : box.ranges) names.push_back(column);
  }
  return names;
}

PartitionSpec parse_partition(const Json& stated, const std::vector<std::string>& merges,
                              const Table& table) {
  PartitionSpec spec;
  if (stated.is_string()) {
    parse_text(stated, table, spec);
  } else {
    Fields fields(stated, "partition");
    for (Fields& box : fields.list("boxes")) spec.boxes.push_back(parse_box(box, table));
    fields.read("kind", spec.name);
    spec.settings = fields["settings"];
    fields.finish();
    if (spec.boxes.empty() == spec.name.empty()) {
      throw UsageError(R"(partition must hold either "boxes" or the "kind" of a registered one.)");
    }
    spec.kind = spec.name.empty() ? PartitionSpec::Kind::boxes : PartitionSpec::Kind::registered;
  }
  for (const std::string& merge : merges) {
    if (merge.find('=') == std::string::npos || spec.kind != PartitionSpec::Kind::columns) {
      throw UsageError(fmt::format(
          R"(The merge "{}" must read FROM=INTO, and needs a partition by columns.)", merge));
    }
  }
  spec.merges = merges;
  for (std::size_t i = 0; i < spec.axes.size() && !merges.empty(); ++i)
    std::ranges::copy(table.column(spec.axes[i].column).labels, std::back_inserter(spec.labels));
  return spec;
}

}  // namespace architope
