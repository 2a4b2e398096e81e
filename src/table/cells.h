#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

namespace architope::table_detail {

inline constexpr std::size_t kMaxColumns = 20'000;
inline constexpr std::size_t kMaxCellBytes = 1 << 20;
inline constexpr std::size_t kMaxRowBytes = 4 << 20;
inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

/// The most rows in a block of `columns` columns.
inline int block_rows(std::size_t columns) {
  return std::clamp<std::size_t>((1 << 21) / (columns + 1), 1, 1 << 15);
}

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

/// 9871 as "9,871".
std::string with_commas(std::int64_t count);

}  // namespace architope::table_detail
