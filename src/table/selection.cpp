#include "table/selection.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/message.h"
#include "base/names.h"
#include "table/cells.h"

namespace architope::table_detail {
namespace {

void refuse_duplicates(std::span<const Request> requests, std::span<const std::string> names,
                       std::string_view file) {
  std::multimap<std::string_view, std::size_t> places;
  for (std::size_t i = 0; i < names.size(); ++i) places.emplace(names[i], i + 1);
  for (const auto& request : requests) {
    const auto& name = names[request.index];
    const auto [first, last] = places.equal_range(name);
    if (name.empty() || std::next(first) == last) continue;
    throw DataError(fmt::format("{}: columns {} and {} are both named {}. Rename one.", file,
                                first->second, std::next(first)->second, quote(name)));
  }
}

}  // namespace

std::size_t index_of(std::string_view name, std::span<const std::string> names,
                     std::string_view file) {
  if (const auto index = find_name(name, names); index && !names[*index].empty()) return *index;
  std::vector<std::string> named(names.begin(), names.end());
  std::erase(named, "");
  throw DataError(fmt::format(
      "{} has no column {}. {}{}", file, quote(name), suggest(name, named),
      name.find(", ") == name.npos ? "" : " In a list of names, put no space after a comma."));
}

std::vector<std::string> names_asked_for(const ReadOptions& options) {
  std::vector<std::string> names;
  for (const auto* list : {&options.targets, &options.required, &options.optional, &options.keep,
                           &options.drop, &options.categorical, &options.numeric}) {
    names.insert(names.end(), list->begin(), list->end());
  }
  for (const auto& format : options.known) names.push_back(format.name);
  return names;
}

std::vector<Request> select_columns(std::span<const std::string> names, const ReadOptions& options,
                                    std::string_view file) {
  const auto indices = [&](const std::vector<std::string>& list) {
    std::set<std::size_t> found;
    for (const auto& name : list) found.insert(index_of(name, names, file));
    return found;
  };
  const auto targets = indices(options.targets), required = indices(options.required),
             dropped = indices(options.drop), categorical = indices(options.categorical),
             numeric = indices(options.numeric);
  std::vector<Request> requests;
  std::set<std::size_t> taken;
  const auto add = [&](std::size_t index, const std::optional<ColumnFormat>& known) {
    Request request{index, known ? known->name : names[index], {}, known, targets.contains(index)};
    request.lenient = numeric.contains(index) || (known && known->lenient);
    if ((request.target && !options.classes) || request.lenient) request.kind = ColumnKind::number;
    if (categorical.contains(index)) {
      if (request.kind) {
        throw UsageError(message("--categorical cannot name {}: {}.", quote(request.name),
                                 request.lenient ? message("--numeric does too")
                                                 : "it is a target that must hold numbers"));
      }
      request.kind = ColumnKind::category;
    }
    if (known) request.kind = known->kind;
    taken.insert(index);
    requests.push_back(std::move(request));
  };
  for (const auto& format : options.known) add(index_of(format.name, names, file), format);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const bool needed =
        targets.contains(i) || required.contains(i) || find_name(names[i], options.optional);
    if (targets.contains(i) && dropped.contains(i)) {
      throw UsageError(message("--drop cannot name {}: it is a target.", quote(names[i])));
    }
    const bool offered = options.known.empty() && !names[i].empty() && !dropped.contains(i);
    if ((needed || offered) && !taken.contains(i)) add(i, std::nullopt);
  }
  const auto add_verbatim = [&](std::size_t index, const std::string& name) {
    requests.push_back(
        {.index = index, .name = name, .kind = ColumnKind::category, .verbatim = true});
  };
  for (const auto& name : options.keep) {
    const auto index = index_of(name, names, file);
    add_verbatim(index, names[index]);
  }
  // Unnamed columns are looked at only to say that they are left out.
  for (std::size_t i = 0; i < names.size() && options.known.empty(); ++i) {
    if (names[i].empty()) add_verbatim(i, "");
  }
  refuse_duplicates(requests, names, file);
  return requests;
}

}  // namespace architope::table_detail
