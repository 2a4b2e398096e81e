#pragma once

#include "architope/workflow.h"
#include "options/table.h"

namespace architope::cli {

struct Invocation {
  std::vector<std::string> arguments;  ///< The positional ones, as many as the command asks for.
  Json given;                          ///< The configuration, with the flags over it.
  Context context;

  template <class O>
  [[nodiscard]] O options() const {
    O own;
    apply_options(given, own);
    return own;
  }

  /// The option `out`, which must be given, writable, and none of the files in `inputs`.
  std::string output(const std::vector<std::string>& inputs) const;
  /// Checks the output likewise, and keeps a journal beside it unless it is a pipe or a device.
  void journal_for_output(const std::vector<std::string>& inputs);
  /// Checks the option `report` likewise, if it is given.
  void check_side_outputs(const std::vector<std::string>& inputs) const;
  /// Results go to standard output, from one process only.
  void print(const std::string& text) const;
};

struct Command {
  const char* name;
  std::vector<std::string> arguments;  ///< One in brackets may be left out.
  const char* summary;
  const char* example;
  std::vector<Option> (*options)();  ///< A `usual_options`.
  void (*run)(Invocation&);
};

/// The table of a command's options, at their defaults.
template <class O>
std::vector<Option> usual_options() {
  static O usual;
  return option_table(usual);
}

extern const Command kCompare, kFit, kRefit, kPredict, kEvaluate, kInspect, kExport, kConstruct,
    kGenerate;

/// Empty if the words ask for help, which it prints.
std::optional<Invocation> parse_invocation(const Command& command, int argc, char** argv);

/// Notes and a progress bar on standard error.
Context terminal_context();

}  // namespace architope::cli
