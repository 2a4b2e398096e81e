#pragma once

#include "architope/workflow.h"

namespace architope::cli {

struct Invocation {
  std::vector<std::string> arguments;  ///< The positional ones, as many as the command asks for.
  Options options;
  Context context;

  /// `options.out`, which must be given, writable, and none of the files in `inputs`.
  const std::string& output(const std::vector<std::string>& inputs) const;
  /// Checks the output likewise, and keeps a journal beside it unless it is a pipe or a device.
  void journal_for_output(const std::vector<std::string>& inputs);
  /// Checks `options.report` likewise, if it is given.
  void check_report(const std::vector<std::string>& inputs) const;
  /// Results go to standard output, from one process only.
  void print(const std::string& text) const;
};

struct Command {
  const char* name;
  std::vector<std::string> arguments;  ///< One in brackets may be left out.
  const char* summary;
  const char* example;
  void (*run)(Invocation&);
};

extern const Command kCompare, kFit, kRefit, kPredict, kEvaluate, kInspect, kExport, kConstruct,
    kGenerate;

/// Empty if the words ask for help, which it prints.
std::optional<Invocation> parse_invocation(const Command& command, int argc, char** argv);

/// Notes and a progress bar on standard error.
Context terminal_context();

}  // namespace architope::cli
