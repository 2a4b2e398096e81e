#include "architope/table.h"

#include "base/names.h"
#include "table/selection.h"

namespace architope {
namespace {

std::vector<std::string> names_of(const std::vector<Column>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const auto& column : columns) names.push_back(column.name);
  return names;
}

}  // namespace

std::int64_t Table::rows() const {
  const auto& any = columns.empty() ? kept : columns;
  return any.empty() ? 0 : std::ssize(any.front().values);
}

const Column* Table::find(std::string_view name) const {
  for (const auto& column : columns) {
    if (column.name == name) return &column;
  }
  const auto index = find_name(name, names_of(columns));
  return index ? &columns[*index] : nullptr;
}

const Column& Table::column(std::string_view name) const {
  const auto* found = find(name);
  return found ? *found : columns[table_detail::index_of(name, names_of(columns), source)];
}

}  // namespace architope
