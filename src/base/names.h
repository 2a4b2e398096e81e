#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace architope {

/// `name` without outer spaces, letter case or Unicode form: equal keys are the same name.
std::string name_key(std::string_view name, bool keep_case = false);

/// The index of `name` or else, if only one fits, of a name with the same key.
std::optional<std::size_t> find_name(std::string_view name, std::span<const std::string> names);

/// `Did you mean "x"?` if one of `names` is near `name`; otherwise a short list of them.
std::string suggest(std::string_view name, std::span<const std::string> names);

}  // namespace architope
