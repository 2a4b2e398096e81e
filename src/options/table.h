#pragma once

#include <variant>

#include "architope/options.h"
#include "base/fields.h"

namespace architope {

/// One option, tied to its field in some command's options.
struct Option {
  std::string name;  ///< As a configuration key, and as a flag without its dashes.
  std::variant<std::string*, Names*, bool*, int*, double*, Json*, AnyChoice*> field;
  /// Stands for the value in help. "COL,..." lists may hold commas; "a|b" are choices.
  std::string value;
  std::string help;
  double low = 0, high = 2e9;
  /// "fit" or "compare" if the other of the two has no such flag; "-" for a key that is no flag.
  std::string only;

  [[nodiscard]] Json get() const;
  [[nodiscard]] bool is_flag_of(const std::string& command) const {
    return only.empty() || only == command;
  }
};

/// The rows of the one table of options that `O`, a struct of architope/options.h, has fields for.
template <class O>
std::vector<Option> option_table(O& options);

/// Sets the options that `object` has keys for, and returns those keys. A bad value is a
/// UsageError, and so is a key of no command. `keys` is whether errors name the keys as they are,
/// and not as the caller spells options.
Names set_options(const std::vector<Option>& table, const Json& object, bool keys);

template <class O>
void apply_options(const Json& object, O& options, bool keys = false) {
  const Names given = set_options(option_table(options), object, keys);
  if constexpr (requires { options.stated; }) {
    options.stated.insert(options.stated.end(), given.begin(), given.end());
  }
}

/// The options that are set, as `apply_options` reads them.
Json option_values(const std::vector<Option>& table, const std::string& command = "");

/// Refuses a value that its flag would be refused for.
template <class O>
void check_options(O options) {
  O usual;
  const Json defaults = option_values(option_table(usual));
  Json changed = option_values(option_table(options));
  for (const auto& [key, value] : defaults.items()) {
    if (changed.contains(key) && changed[key] == value) changed.erase(key);
  }
  apply_options(changed, options);
}

/// The text of a configuration, with every key checked, whichever command it belongs to.
Json parse_configuration(std::string_view text);

/// The same from a file. A relative "data" is taken from the file's folder.
Json read_configuration(const std::filesystem::path& path);

}  // namespace architope
