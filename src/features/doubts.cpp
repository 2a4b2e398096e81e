#include <fmt/format.h>

#include <unordered_map>

#include "base/message.h"
#include "features/labels.h"
#include "features/schema.h"

namespace architope {

std::vector<std::string> doubts_about(const Schema& schema) {
  std::vector<std::string> doubts;
  for (const Input& input : schema.inputs) {
    if (input.words) continue;
    std::unordered_map<std::string, const std::string*> by_key;
    for (const std::string& level : input.levels) {
      const auto [twin, fresh] = by_key.emplace(label_key(level), &level);
      if (fresh) continue;
      doubts.push_back(fmt::format(
          R"(Warning: column "{}" has labels such as "{}" and "{}", which count as different. If )"
          "they are one, spell them alike.",
          input.name, *twin->second, level));
      break;
    }
    if (input.kind == ColumnKind::number && input.high - input.low > 2 &&
        has_word(input.name, "id|key")) {
      doubts.push_back(message(
          R"(Warning: column "{0}" is read as a quantity. If it names things, pass --categorical "{0}".)",
          input.name));
    }
    // Spreadsheets count days from 1900, so these are the years 1954 to 2064.
    const bool serial =
        input.kind == ColumnKind::number && input.low > 20'000 && input.high < 60'000;
    if (serial && has_word(input.name, "date|datetime|timestamp")) {
      doubts.push_back(fmt::format(
          R"(Warning: column "{}" is read as plain numbers, but may be a spreadsheet's count of )"
          "days. To use weekdays and seasons, save it formatted as dates.",
          input.name));
    }
  }
  return doubts;
}

}  // namespace architope
