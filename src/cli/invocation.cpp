#include <fmt/ranges.h>

// A value such as a part's name may hold commas; lists of columns are divided below.
#define CXXOPTS_VECTOR_DELIMITER '\0'
#define CXXOPTS_NO_REGEX
#include <cxxopts.hpp>

#include "base/names.h"
#include "base/text.h"
#include "cli/commands.h"
#include "options/table.h"
#include "report/from_model.h"
#include "table/files.h"
#include "table/output.h"

namespace architope::cli {
namespace {

template <class T>
bool holds(const Option& option) {
  return std::holds_alternative<T*>(option.field);
}

std::string path_under(const Json& given, const char* key) {
  return given.contains(key) && given[key].is_string() ? given[key].get<std::string>() : "";
}

cxxopts::Options parser_for(const Command& command) {
  cxxopts::Options parser(fmt::format("architope {}", command.name),
                          fmt::format("{}.\n\nExample:\n  architope {} {}\n", command.summary,
                                      command.name, command.example));
  parser.custom_help(fmt::format("{} [OPTION...]", fmt::join(command.arguments, " ")));
  parser.set_width(100).allow_unrecognised_options();
  for (const Option& option : command.options()) {
    if (!option.is_flag_of(command.name)) continue;
    const Json usual = option.get();
    const bool shown = (usual.is_string() && !usual.get<std::string>().empty()) ||
                       (usual.is_number() && usual > 0);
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
void add_flag(const Option& option, const std::string& text, Json& flags) {
  Json& value = flags[option.name];
  if (holds<Names>(option)) {
    std::size_t start = 0;
    for (std::size_t at = 0; at <= text.size() && !text.empty(); ++at) {
      // A comma before a space is part of a name, as in "Price, USD".
      const bool divides = option.value == "COL,..." && text[at] == ',' && text[at + 1] != ' ';
      if (!divides && at < text.size()) continue;
      value.push_back(text.substr(start, at - start));
      start = at + 1;
    }
  } else if (holds<bool>(option)) {
    const std::string word = name_key(text);
    value = word == "true" || word == "t" || word == "1"    ? Json(true)
            : word == "false" || word == "f" || word == "0" ? Json(false)
                                                            : Json(text);
  } else {
    const auto number = holds<int>(option) || holds<double>(option)
                            ? to_number(text.substr(text.starts_with('+') ? 1 : 0))
                            : std::nullopt;
    value = number ? Json(*number) : Json(text);
  }
}

void check_arguments(const Command& command, const std::vector<std::string>& words) {
  std::vector<std::string> flags = {"--config", "--help"};
  for (const Option& option : command.options()) {
    if (option.is_flag_of(command.name)) flags.push_back("--" + option.name);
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
  const std::vector<Option> table = command.options();
  Json flags = Json::object();
  for (const auto& flag : parsed.arguments()) {
    const auto option = std::ranges::find(table, flag.key(), &Option::name);
    if (option != table.end()) add_flag(*option, flag.value(), flags);
  }
  set_options({}, flags, false);
  const std::string config = parsed.count("config") > 0 ? parsed["config"].as<std::string>() : "";
  Json& given = invocation.given = config.empty() ? Json::object() : read_configuration(config);
  for (const auto& [key, value] : flags.items()) {
    if (!value.is_null()) given[key] = value;
  }
  refuse_overwrite(config, path_under(given, "out"));
  refuse_overwrite(config, path_under(given, "report"));
  for (std::size_t i = 0; i < invocation.arguments.size(); ++i) {
    if (command.arguments[i].find("DATA") != std::string::npos)
      given["data"] = invocation.arguments[i];
  }
  return invocation;
} catch (const cxxopts::exceptions::exception& error) {
  throw UsageError(fmt::format("{}. See: architope {} --help", error.what(), command.name));
}

std::string Invocation::output(const std::vector<std::string>& inputs) const {
  std::string out = path_under(given, "out");
  if (out.empty()) throw UsageError("Name the file to write with --out.");
  for (const std::string& input : inputs) refuse_overwrite(input, out);
  check_writable(out);
  return out;
}

void Invocation::journal_for_output(const std::vector<std::string>& inputs) {
  const std::string out = output(inputs);
  if (!table_detail::written_in_place(out)) context.journal = out + ".journal";
}

void Invocation::check_side_outputs(const std::vector<std::string>& inputs) const {
  std::map<std::string, std::string> taken = {{path_under(given, "out"), "out"}};
  for (const char* key : {"report", "held-out"}) {
    const std::string path = path_under(given, key);
    if (path.empty()) continue;
    if (const auto [other, fresh] = taken.emplace(path, key); !fresh)
      throw UsageError(fmt::format("--{} and --{} name the same file.", key, other->second));
    for (const std::string& input : inputs) refuse_overwrite(input, path);
    check_writable(path);
  }
}

void Invocation::print(const std::string& text) const {
  if (context.executor && !context.executor->leads()) return;
  const auto is_stdout = [](const std::string& path) {
    return path == "-" || path == "/dev/stdout";
  };
  fmt::print(is_stdout(path_under(given, "out")) || is_stdout(path_under(given, "report")) ? stderr
                                                                                           : stdout,
             "{}", text);
}

}  // namespace architope::cli
