#include "base/text.h"
#include "options/table.h"
#include "table/files.h"

namespace architope {
namespace {

template <class T>
void read_option(Fields& fields, const Option& option, T& value) {
  if constexpr (std::is_same_v<T, AnyChoice>) {
    read_option(fields, option, value.name);
  } else if constexpr (std::is_same_v<T, std::string>) {
    const Names choices = split_at(option.value, '|');
    fields.read(option.name, value, choices.size() > 1 ? choices : Names());
  } else if constexpr (std::is_same_v<T, Json>) {
    if (!fields[option.name].is_null()) value = fields[option.name];
  } else if constexpr (std::is_same_v<T, int> || std::is_same_v<T, double>) {
    fields.read(option.name, value, option.low, option.high);
  } else {
    fields.read(option.name, value);
  }
}

Names read_table_of(Fields& fields, const std::vector<Option>& table) {
  Names given;
  for (const Option& option : table) {
    std::visit([&](auto* field) { read_option(fields, option, *field); }, option.field);
    if (!fields[option.name].is_null()) given.push_back(option.name);
  }
  return given;
}

/// One configuration may serve several commands, so the keys of the others are only checked.
void read_every_command(Fields& fields) {
  const auto read = [&](auto... options) { (read_table_of(fields, option_table(options)), ...); };
  read(Options(), RefitOptions(), PredictOptions(), EvaluateOptions(), ConstructOptions(),
       GenerateOptions());
}

}  // namespace

Json Option::get() const {
  const auto value_of = []<class T>(const T* own) {
    if constexpr (std::is_same_v<T, AnyChoice>) {
      return Json(own->name);
    } else {
      return Json(*own);
    }
  };
  return std::visit(value_of, field);
}

Names set_options(const std::vector<Option>& table, const Json& object, bool keys) {
  Fields fields(object, "", !keys);
  Names given = read_table_of(fields, table);
  read_every_command(fields);
  fields.finish();
  return given;
}

Json option_values(const std::vector<Option>& table, const std::string& command) {
  Json object = Json::object();
  for (const Option& option : table) {
    if (!command.empty() && !option.is_flag_of(command) && option.only != "-") continue;
    const Json value = option.get();
    const bool may_be_blank = !std::holds_alternative<AnyChoice*>(option.field);
    if (!(value.empty() || (may_be_blank && value.is_string() && value.get<std::string>().empty())))
      object[option.name] = value;
  }
  return object;
}

Json parse_configuration(std::string_view text) try {
  Json object = parse_json(text);
  set_options({}, object, true);
  return object;
} catch (const Json::exception& error) {
  const std::string_view cause = error.what();
  throw UsageError(std::string(cause.substr(cause.find(' ') + 1)));
}

Json read_configuration(const std::filesystem::path& path) try {
  Json object = parse_configuration(read_file(path));
  const Json data = object.contains("data") ? object["data"] : Json();
  if (data.is_string() && !data.get<std::string>().empty() && data != "-")
    object["data"] = path.parent_path() / data.get<std::string>();
  return object;
} catch (const UsageError& error) {
  throw UsageError(fmt::format("{}: {}", path.string(), error.what()));
}

Options read_options(const std::filesystem::path& path) {
  Options options;
  apply_options(read_configuration(path), options);
  return options;
}

}  // namespace architope
