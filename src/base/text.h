#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace architope {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline char to_lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

/// Removes `prefix` from `text`, if it is there.
inline bool consume(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

/// Without outer spaces, no-break spaces and control characters.
inline std::string_view trim(std::string_view text) {
  const auto space = [](unsigned char c) { return c <= ' '; };
  while (!text.empty()) {
    if (space(text.front())) {
      text.remove_prefix(1);
    } else if (space(text.back())) {
      text.remove_suffix(1);
    } else if (text.ends_with("\u00A0")) {
      text.remove_suffix(2);
    } else if (!consume(text, "\u00A0")) {
      break;
    }
  }
  return text;
}

/// Equality without ASCII letter case; `lower` is in lower case.
inline bool spells(std::string_view text, std::string_view lower) {
  return std::ranges::equal(text, lower, {}, to_lower);
}

/// A cell or a name for a message: in quotes, on one line, and cut if long.
std::string quote(std::string_view text);

/// The pieces between each `separator`.
std::vector<std::string> split_at(std::string_view text, char separator);

/// All of `text` as a finite number, whatever the locale.
std::optional<double> to_number(std::string_view text);

/// 9871 as "9,871".
std::string with_commas(std::int64_t count);

}  // namespace architope
