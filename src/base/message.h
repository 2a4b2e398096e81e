#pragma once

#include <fmt/format.h>

#include <string>

namespace architope {

/// `text`, with each `--flag` in it written as the caller would write that option.
std::string respelled(std::string_view text);

/// "split-column" as `--split-column` or `split_column`.
std::string option_name(const std::string& key);

/// `fmt::format` for a message that names options. Write them as flags. Only the format is
/// respelled, so a user's own text among the arguments stays as it is.
template <class... Args>
std::string message(fmt::format_string<Args...> format, Args&&... args) {
  const fmt::string_view text = format.get();
  return fmt::vformat(respelled({text.data(), text.size()}), fmt::make_format_args(args...));
}

}  // namespace architope
