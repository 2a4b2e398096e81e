#include "base/names.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "base/text.h"

namespace architope {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    auto diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const auto best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter != b[j - 1])});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

/// `text` as it is, if it is not UTF-8.
std::string mapped(std::string_view text, int options) {
  utf8proc_uint8_t* result = nullptr;
  const auto size = utf8proc_map(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &result,
      static_cast<utf8proc_option_t>(
          options));  // NOLINT(clang-analyzer-optin.core.EnumCastOutOfRange)
  const std::unique_ptr<void, void (*)(void*)> owner(result, std::free);
  return size < 0 ? std::string(text) : std::string(reinterpret_cast<char*>(result), size);
}

}  // namespace

std::string name_key(std::string_view name, bool keep_case) {
  name = trim(name);
  if (std::ranges::all_of(name, [](unsigned char c) { return c < 0x80; })) {
    std::string key(name);
    if (!keep_case) std::ranges::transform(key, key.begin(), to_lower);
    return key;
  }
  return mapped(name, UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_IGNORE |
                          (keep_case ? 0 : UTF8PROC_CASEFOLD));
}

std::string respell(std::string_view text, const std::function<int(int)>& change) {
  std::string result;
  std::array<utf8proc_uint8_t, 4> bytes{};
  while (!text.empty()) {
    utf8proc_int32_t letter = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       std::ssize(text), &letter);
    if (size < 0) return result.append(text);
    result.append(bytes.begin(),
                  bytes.begin() + utf8proc_encode_char(change(letter), bytes.data()));
    text.remove_prefix(size);
  }
  return result;
}

std::vector<std::string> usual_forms(const std::string& name) {
  const auto capitals = [&](std::string_view after) {
    return respell(name, [after, starts = true](int letter) mutable {
      const bool next = letter < 0x80 && after.contains(static_cast<char>(letter));
      return std::exchange(starts, next) ? utf8proc_totitle(letter) : utf8proc_tolower(letter);
    });
  };
  std::vector<std::string> forms;
  for (const std::string& cased :
       {name, respell(name, utf8proc_tolower), respell(name, utf8proc_toupper),
        respell(mapped(name, UTF8PROC_CASEFOLD), utf8proc_toupper), capitals(""), capitals(" "),
        capitals(" -_/(")}) {
    for (const std::string& form :
         {cased, mapped(cased, UTF8PROC_COMPOSE), mapped(cased, UTF8PROC_DECOMPOSE)}) {
      if (!std::ranges::contains(forms, form)) forms.push_back(form);
    }
  }
  return forms;
}

std::optional<std::size_t> find_name(std::string_view name, std::span<const std::string> names) {
  if (const auto at = std::ranges::find(names, name); at != names.end()) return at - names.begin();
  const auto key = name_key(name);
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (name_key(names[i]) != key) continue;
    if (found) return std::nullopt;
    found = i;
  }
  return found;
}

std::string suggest(std::string_view name, std::span<const std::string> names) {
  constexpr std::size_t kListed = 8, kCompared = 200;
  if (names.empty()) return "There are none.";
  const auto key = name_key(name).substr(0, kCompared);
  const std::string* nearest = nullptr;
  auto least = key.size() < 4 ? 2 : std::max<std::size_t>(3, key.size() / 3 + 1);
  for (const auto& other : names) {
    const auto distance = edit_distance(key, name_key(other).substr(0, kCompared));
    if (distance < least && distance < key.size()) {
      least = distance;
      nearest = &other;
    }
  }
  if (nearest) return fmt::format("Did you mean {}?", quote(*nearest));
  std::string list;
  for (const auto& other : names.first(std::min(names.size(), kListed))) {
    list += (list.empty() ? "" : ", ") + quote(other);
  }
  if (names.size() > kListed) list += fmt::format(" and {} more", names.size() - kListed);
  return fmt::format("The choices are {}.", list);
}

}  // namespace architope
