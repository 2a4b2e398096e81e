#include "base/message.h"

#include <algorithm>
#include <atomic>

#include "architope/error.h"

namespace architope {
namespace {

std::atomic<OptionStyle> option_style = OptionStyle::keyword;

}  // namespace

void set_option_style(OptionStyle style) { option_style = style; }

std::string option_name(const std::string& key) {
  if (option_style == OptionStyle::flag) return "--" + key;
  std::string name = key;
  std::ranges::replace(name, '-', '_');
  return name;
}

std::string respelled(std::string_view text) {
  if (option_style == OptionStyle::flag) return std::string(text);
  std::string result;
  for (auto at = text.find("--"); at != text.npos; at = text.find("--")) {
    result += text.substr(0, at);
    text.remove_prefix(at + 2);
    const std::string key(text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz-")));
    text.remove_prefix(key.size());
    const bool has_value =
        text.starts_with('=') || text.starts_with(" {") || text.starts_with(" \"");
    result += has_value ? option_name(key) + "=" : "`" + option_name(key) + "`";
    if (has_value) text.remove_prefix(1);
  }
  return result.append(text);
}

}  // namespace architope
