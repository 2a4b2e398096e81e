#include "architope/choice.h"

#include <fmt/ranges.h>

#include "architope/error.h"
#include "base/text.h"

namespace architope {

int AnyChoice::index() const {
  const std::vector<std::string> choices = split_at(names, '|');
  const auto found = std::ranges::find(choices, name);
  if (found != choices.end()) return static_cast<int>(found - choices.begin());
  throw UsageError(fmt::format("{} is not one of {}.", quote(name), fmt::join(choices, ", ")));
}

std::string AnyChoice::name_at(const char* names, int index) {
  return split_at(names, '|').at(index);
}

}  // namespace architope
