#include "table/cells.h"

namespace architope::table_detail {

std::string quote(std::string_view text) {
  auto size = std::min<std::size_t>(text.size(), 60);
  while (size < text.size() && (text[size] & 0xC0) == 0x80) ++size;  // Ends on a whole character.
  std::string shown(text.substr(0, size));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, ' ');
  return '"' + shown + (size < text.size() ? "...\"" : "\"");
}

std::string with_commas(std::int64_t count) {
  auto digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return digits;
}

}  // namespace architope::table_detail
