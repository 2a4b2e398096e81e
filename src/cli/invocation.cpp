#include <fmt/ranges.h>

// A value such as a part's name may hold commas; lists of columns are divided below.
#define CXXOPTS_VECTOR_DELIMITER '\0'
#define CXXOPTS_NO_REGEX
#include <cxxopts.hpp>

#include "cli/commands.h"
#include "table/files.h"
#include "table/names.h"
#include "table/output.h"
#include "workflow/option_table.h"
#include "workflow/reports.h"

namespace architope::cli {
namespace {

template <class T>
bool holds(const OptionInfo& option) {
  return std::holds_alternative<T Options::*>(option.field);
}

cxxopts::Options parser_for(const Command& command) {
  cxxopts::Options parser(fmt::format("architope {}", command.name),
                          fmt::format("{}.\n\nExample:\n  architope {} {}\n", command.summary,
                                      command.name, command.example));
  parser.custom_help(fmt::format("{} [OPTION...]", fmt::join(command.arguments, " ")));
  parser.set_width(100).allow_unrecognised_options();
  const Json defaults = resolved_options({}, command.name);
  for (const OptionInfo& option : option_table()) {
    if (!takes(option, command.name)) continue;
    const Json usual = defaults.value(option.name, Json());
    const bool shown = usual.is_string() || (usual.is_number() && usual > 0);
    const std::string help =
        option.help + (shown ? fmt::format(" (default: {})", plain_text(usual)) : "");
    if (holds<bool>(option)) {
      parser.add_options()(option.name, help);
    } else if (option.value.size() > 10 && option.value.find('|') != std::string::npos) {
      parser.add_options()(option.name, help + ": " + option.value, cxxopts::value<std::string>(),
                           "NAME");
    } else {
      parser.add_options()(option.name, help, cxxopts::value<std::string>(), option.value);
    }
  }
  parser.add_options()("config", "A JSON file of options; flags win", cxxopts::value<std::string>(),
                       "FILE")("h,help", "Print this");
  return parser;
}

/// Adds a flag as a configuration would state it, so that one reader checks both.
void add_flag(const OptionInfo& option, const std::string& text, Json& flags) {
  Json& value = flags[option.name];
  if (holds<Options::Names>(option)) {
    std::size_t start = 0;
    for (std::size_t at = 0; at <= text.size() && !text.empty(); ++at) {
      // A comma before a space is part of a name, as in "Price, USD".
      const bool divides = option.value == "COL,..." && text[at] == ',' && text[at + 1] != ' ';
      if (!divides && at < text.size()) continue;
      value.push_back(text.substr(start, at - start));
      start = at + 1;
    }
  } else if (holds<bool>(option)) {
    value = text != "false";
  } else {
    char* end = nullptr;
    const double number = std::strtod(text.c_str(), &end);
    const bool numeric = (holds<int>(option) || holds<double>(option)) && !text.empty() &&
                         *end == '\0' && std::isfinite(number);
    value = numeric ? Json(number) : Json(text);
  }
}

void check_arguments(const Command& command, const std::vector<std::string>& words) {
  std::vector<std::string> flags = {"--config", "--help"};
  for (const OptionInfo& option : option_table()) {
    if (takes(option, command.name)) flags.push_back("--" + option.name);
  }
  for (const std::string& word : words) {
    if (word.size() < 2 || word[0] != '-') continue;
    const std::string flag = word.substr(0, word.find('='));
    throw UsageError(
        fmt::format("{} has no option {}. {}", command.name, flag, suggest(flag, flags)));
  }
  const auto needed =
      std::ranges::count_if(command.arguments, [](auto& name) { return name[0] != '['; });
  if (std::ssize(words) >= needed && words.size() <= command.arguments.size()) return;
  throw UsageError(fmt::format(
      "{} takes {}, and was given {}. For example:\n  architope {} {}", command.name,
      command.arguments.empty() ? "options only"
                                : fmt::format("{}", fmt::join(command.arguments, " and ")),
      words.empty() ? "nothing" : fmt::format("{}", fmt::join(words, ", ")), command.name,
      command.example));
}

}  // namespace

std::optional<Invocation> parse_invocation(const Command& command, int argc, char** argv) try {
  cxxopts::Options parser = parser_for(command);
  const cxxopts::ParseResult parsed = parser.parse(argc, argv);
  if (parsed.count("help") > 0) {
    fmt::print("{}", parser.help());
    return {};
  }
  check_arguments(command, parsed.unmatched());
  Invocation invocation{parsed.unmatched()};
  Json flags = Json::object();
  for (const auto& flag : parsed.arguments()) {
    const auto option = std::ranges::find(option_table(), flag.key(), &OptionInfo::name);
    if (option != option_table().end()) add_flag(*option, flag.value(), flags);
  }
  const std::string config = parsed.count("config") > 0 ? parsed["config"].as<std::string>() : "";
  if (!config.empty()) invocation.options = read_options(config);
  try {
    apply_options(flags, invocation.options);
  } catch (const UsageError& error) {
    throw UsageError(std::string("--") + error.what());
  }
  refuse_overwrite(config, invocation.options.out);
  refuse_overwrite(config, invocation.options.report);
  for (std::size_t i = 0; i < invocation.arguments.size(); ++i) {
    if (command.arguments[i].find("DATA") != std::string::npos)
      invocation.options.data = invocation.arguments[i];
  }
  return invocation;
} catch (const cxxopts::exceptions::exception& error) {
  throw UsageError(fmt::format("{}. See: architope {} --help", error.what(), command.name));
}

const std::string& Invocation::output(const std::vector<std::string>& inputs) const {
  if (options.out.empty()) throw UsageError("Name the file to write with --out.");
  for (const std::string& input : inputs) refuse_overwrite(input, options.out);
  check_writable(options.out);
  return options.out;
}

void Invocation::journal_for_output(const std::vector<std::string>& inputs) {
  if (!table_detail::written_in_place(output(inputs))) context.journal = options.out + ".journal";
}

void Invocation::check_report(const std::vector<std::string>& inputs) const {
  if (options.report.empty()) return;
  if (options.report == options.out) throw UsageError("--report and --out name the same file.");
  for (const std::string& input : inputs) refuse_overwrite(input, options.report);
  check_writable(options.report);
}

void Invocation::print(const std::string& text) const {
  if (context.executor && !context.executor->leads()) return;
  const auto is_stdout = [](const std::string& path) {
    return path == "-" || path == "/dev/stdout";
  };
  fmt::print(is_stdout(options.out) || is_stdout(options.report) ? stderr : stdout, "{}", text);
}

}  // namespace architope::cli
