#pragma once

#include <span>
#include <variant>

#include "architope/module.h"
#include "architope/options.h"

namespace architope {

/// One option: a flag of `commands`, and a key of any configuration.
struct OptionInfo {
  using Field = std::variant<std::string Options::*, Options::Names Options::*, bool Options::*,
                             int Options::*, double Options::*, Json Options::*>;
  std::string name;
  Field field;
  std::string commands;  ///< Separated by spaces; empty for a key that is no flag.
  std::string
      value;  ///< Stands for the value in help. "COL,..." lists may hold commas; "a|b" are choices.
  std::string help;
  double low = 0, high = 2e9;
};

std::span<const OptionInfo> option_table();

/// Sets the options that `object` has keys for. A bad key or value is a UsageError.
void apply_options(const Json& object, Options& options);

/// The options of a command, as `apply_options` reads them.
Json resolved_options(const Options& options, const std::string& command);

bool takes(const OptionInfo& option, const std::string& command);

/// The text of a configuration file, as options.
Options parse_options(std::string_view text);

}  // namespace architope
