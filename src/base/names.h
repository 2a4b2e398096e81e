#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace architope {

/// `name` without outer spaces, letter case or Unicode form: equal keys are the same name.
std::string name_key(std::string_view name, bool keep_case = false);

/// UTF-8 `text`, with each code point changed.
std::string respell(std::string_view text, const std::function<int(int)>& change);

/// `name` as it is, in lower and upper case, and with a capital for its first word or for each; all
/// those with accents joined to their letters, and apart.
std::vector<std::string> usual_forms(const std::string& name);

/// The index of `name` or else, if only one fits, of a name with the same key.
std::optional<std::size_t> find_name(std::string_view name, std::span<const std::string> names);

/// `Did you mean "x"?` if one of `names` is near `name`; otherwise a short list of them.
std::string suggest(std::string_view name, std::span<const std::string> names);

}  // namespace architope
