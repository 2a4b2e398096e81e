#include "features/schema.h"

#include <fmt/format.h>

#include <regex>
#include <unordered_set>

#include "base/message.h"
#include "base/names.h"
#include "features/dataset.h"
#include "features/labels.h"
#include "features/words.h"
#include "table/dates.h"

namespace architope {

NLOHMANN_JSON_SERIALIZE_ENUM(ColumnKind, {{ColumnKind::number, "number"},
                                          {ColumnKind::category, "text"},
                                          {ColumnKind::date, "date"},
                                          {ColumnKind::time, "time"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Input::Role, {{Input::Role::plain, "plain"},
                                           {Input::Role::latitude, "latitude"},
                                           {Input::Role::longitude, "longitude"},
                                           {Input::Role::exposure, "exposure"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Zone, {{Zone::unknown, "unknown"},
                                    {Zone::none, "none"},
                                    {Zone::utc, "utc"},
                                    {Zone::offset, "offset"}})

namespace {

/// Words that name what is counted in a column that rises like a row number.
constexpr const char* kMeasures =
    "t|x|n|(time|step|sec|second|min|minute|hr|hour|day|week|month|quarter|yr|year|date|timestamp|"
    "period|age|cycle|"
    "epoch|iteration|round|temp|temperature|depth|distance|dose|size)s?";

struct Survey {
  Input input;
  std::vector<std::string> labels;  ///< With the rare ones, which the input leaves out.
  std::int64_t present = 0;
  bool whole = true, rising = true;
};

Survey survey(const Column& column, const Rows& rows) {
  Survey seen{{static_cast<const ColumnFormat&>(column)}};
  Input& input = seen.input;
  std::vector<std::int64_t> uses(column.labels.size());
  for (const auto row : rows) {
    const double value = column.values[row];
    input.has_missing |= std::isnan(value);
    if (std::isnan(value)) continue;
    if (seen.present++ == 0) {
      input.low = input.high = value;
    } else {
      seen.rising &= value > input.high;
    }
    input.low = std::min(input.low, value);
    input.high = std::max(input.high, value);
    input.has_time |= column.kind == ColumnKind::date && std::fmod(value, 86400) != 0;
    seen.whole &= value == std::floor(value);
    if (column.kind == ColumnKind::category) ++uses[static_cast<std::size_t>(value)];
  }
  seen.labels = levels_of(column.labels, uses, 1);
  input.levels = levels_of(column.labels, uses, kPooledRows);
  if (column.kind == ColumnKind::category) {
    input.low = 0;
    input.high = static_cast<double>(input.levels.size()) - 1;
  }
  return seen;
}

std::string reason_to_leave_out(const Survey& seen, const Column& column, const Rows& rows) {
  const Input& input = seen.input;
  if (seen.present == 0) return "empty";
  if (input.low == input.high && !input.has_missing && seen.labels.size() < 2) return "constant";
  if (input.kind == ColumnKind::category) {
    const auto levels = std::ssize(seen.labels);
    std::int64_t spaces = 0;
    for (const auto& level : seen.labels) spaces += std::ranges::count(level, ' ');
    if (spaces >= 4 * levels && levels > 50 && 2 * levels > seen.present) return "free text";
    if (seen.present >= 15 && 100 * levels > 95 * seen.present) return "an identifier";
    if (input.levels.empty()) return fmt::format("without a label that {} rows share", kPooledRows);
  }
  if (input.kind != ColumnKind::number || !seen.whole || seen.present < 15) return {};
  // Sorted measurements this dense would repeat a value, and those of a grid take even steps.
  const double count = seen.present, range = input.high - input.low;
  const bool grid = range > count && std::fmod(range, count - 1) == 0;
  if (seen.rising && count >= 50 && input.low >= 0 && range < count * count / 10 && !grid &&
      !has_word(input.name, kMeasures))
    return "a row number";
  if (!has_word(input.name, "id|^index|row.?index|key|rownames|unnamed")) return {};
  std::unordered_set<double> distinct;
  for (const auto row : rows) {
    if (!std::isnan(column.values[row])) distinct.insert(column.values[row]);
  }
  return 100 * distinct.size() > 95 * seen.present ? "an identifier" : "";
}

void assign_role(const Survey& seen, const SchemaOptions& options, Input& input) {
  if (input.kind == ColumnKind::time) input.period = 86400;
  if (input.kind != ColumnKind::number) return;
  const auto is = [&](const std::string& stated, const char* words, double bound) {
    if (!stated.empty()) return name_key(stated) == name_key(input.name);
    return input.low >= -bound && input.high <= bound && has_word(input.name, words);
  };
  if (is(options.latitude, "lat|latitude", 90)) input.role = Input::Role::latitude;
  if (is(options.longitude, "lon|long$|long.?deg[a-z]*|lng|longitude", 360))
    input.role = Input::Role::longitude;
  if (!seen.whole || input.low < 0 || has_word(input.name, "per")) return;
  if (input.high <= 24 && has_word(input.name, "hr|hour")) input.period = 24;
  if (input.high <= 12 && has_word(input.name, "mo|mnth|month")) input.period = 12;
  if (input.high <= 7 && has_word(input.name, "weekday|dow|dayofweek")) input.period = 7;
}

Json format_json(const ColumnFormat& format) {
  return {{"name", format.name},
          {"kind", format.kind},
          {"date_format", format.date_format},
          {"decimal_mark", std::string(1, format.decimal_mark)},
          {"percent", format.percent},
          {"unit", format.unit},
          {"separator", format.separator ? std::string(1, format.separator) : ""},
          {"lenient", format.lenient},
          {"zone", format.zone}};
}

ColumnFormat format_from(const Json& json) {
  return {json.at("name"),
          json.at("kind"),
          json.at("date_format"),
          json.at("decimal_mark").get<std::string>().at(0),
          json.at("percent"),
          json.value("unit", ""),
          json.value("separator", "")[0],
          json.value("lenient", false),
          false,
          json.value("zone", Zone::unknown)};
}

}  // namespace

bool has_word(const std::string& name, const char* pattern) {
  static const std::regex hump("([a-z])([A-Z])");
  const std::string words = name_key(std::regex_replace(name.substr(0, 200), hump, "$1 $2"));
  return std::regex_search(words, std::regex(fmt::format("(^|[^a-z])({})($|[^a-z])", pattern)));
}

InferredSchema infer_schema(const Table& table, const Rows& rows, const SchemaOptions& options) {
  const auto columns = [&](const std::vector<std::string>& names) {
    std::unordered_set<const Column*> set;
    for (const auto& name : names) set.insert(&table.column(name));
    return set;
  };
  const auto targets = columns(options.targets), excluded = columns(options.excluded),
             forced = columns(options.forced);
  InferredSchema result;
  for (const auto& name : options.targets) {
    result.schema.targets.push_back(static_cast<const ColumnFormat&>(table.column(name)));
  }
  for (const Column& column : table.columns) {
    const bool wanted = forced.contains(&column);
    if (targets.contains(&column)) continue;
    if (!wanted && (options.only_forced || excluded.contains(&column))) continue;
    const Survey seen = survey(column, rows);
    if (const auto reason = wanted ? "" : reason_to_leave_out(seen, column, rows);
        !reason.empty()) {
      result.left_out.emplace_back(column.name, reason);
      continue;
    }
    if (seen.input.levels.size() > kMaxLevels) {
      throw DataError(
          message(R"(Column "{}" has {} labels, and the limit is {}. Pass --drop "{}".)",
                  column.name, seen.input.levels.size(), kMaxLevels, column.name));
    }
    assign_role(seen, options, result.schema.inputs.emplace_back(seen.input));
  }
  return result;
}

int input_index(const std::vector<Input>& inputs, const std::string& name) {
  std::vector<std::string> names;
  names.reserve(inputs.size());
  for (const Input& input : inputs) names.push_back(input.name);
  if (const auto index = find_name(name, names)) return static_cast<int>(*index);
  throw DataError(fmt::format(R"("{}" is not an input column. {})", name, suggest(name, names)));
}

std::vector<std::pair<std::string, std::vector<int>>> inputs_by_column(
    const std::vector<Input>& inputs) {
  std::vector<std::pair<std::string, std::vector<int>>> columns;
  std::unordered_map<std::string, std::size_t> places;
  for (int j = 0; j < inputs.size(); ++j) {
    const auto [place, fresh] = places.emplace(inputs[j].column(), columns.size());
    if (fresh) columns.push_back({inputs[j].column(), {}});
    columns[place->second].second.push_back(j);
  }
  return columns;
}

int exposure_column(const std::vector<Input>& inputs) {
  const auto found = std::ranges::find(inputs, Input::Role::exposure, &Input::role);
  return found == inputs.end() ? -1 : static_cast<int>(found - inputs.begin());
}

std::string format_value(const Input& input, double value) {
  if (input.kind == ColumnKind::category) return input.levels.at(static_cast<std::size_t>(value));
  if (input.kind == ColumnKind::date) return format_date(value);
  if (input.kind == ColumnKind::number) return fmt::format("{:.15g}", value);
  const int minutes = static_cast<int>(value / 60);
  return fmt::format("{:02}:{:02}", minutes / 60, minutes % 60);
}

std::string describe(const Input& input) {
  const char* missing = input.has_missing ? ", some missing" : "";
  if (input.words) {
    return fmt::format("text, {} words and pairs of words{}", input.words->weights.size(0) - 1,
                       missing);
  }
  if (input.kind == ColumnKind::category) {
    return fmt::format("category, {} labels{}", input.levels.size(), missing);
  }
  std::string what = Json(input.kind);
  if (input.role != Input::Role::plain) what = Json(input.role);
  if (input.period > 0 && input.kind == ColumnKind::number)
    what += fmt::format(" of period {}", input.period);
  if (!input.unit.empty() && input.unit != "%") what += " in " + input.unit;
  if (input.direction != 0) what += input.direction > 0 ? " (increasing)" : " (decreasing)";
  return fmt::format("{}, {} to {}{}", what, format_value(input, input.low),
                     format_value(input, input.high), missing);
}

void to_json(Json& json, const Schema& schema) {
  json = {{"missing", schema.missing}, {"genuine", schema.genuine}};
  for (const Input& input : schema.inputs) {
    Json entry = format_json(input);
    entry.update({{"role", input.role},
                  {"period", input.period},
                  {"levels", input.levels},
                  {"low", input.low},
                  {"high", input.high},
                  {"has_missing", input.has_missing},
                  {"has_time", input.has_time}});
    if (input.direction != 0) entry["direction"] = input.direction;
    if (!input.shares.empty()) entry.update({{"cuts", input.cuts}, {"shares", input.shares}});
    if (input.words) entry.update({{"source", input.source}, {"score", input.score}});
    json["inputs"].push_back(std::move(entry));
  }
  for (const auto& target : schema.targets) json["targets"].push_back(format_json(target));
}

void from_json(const Json& json, Schema& schema) {
  schema = {.missing = json.at("missing")};
  schema.genuine = json.value("genuine", schema.genuine);
  for (const Json& entry : json.at("inputs")) {
    schema.inputs.push_back({format_from(entry), entry.at("role"), entry.at("period"),
                             entry.at("levels"), entry.at("low"), entry.at("high"),
                             entry.at("has_missing"), entry.at("has_time")});
    Input& input = schema.inputs.back();
    input.source = entry.value("source", "");
    input.cuts = entry.value("cuts", input.cuts);
    input.shares = entry.value("shares", input.shares);
    const double direction = entry.value("direction", 0.0);
    input.direction = direction > 0 ? 1 : direction < 0 ? -1 : 0;
  }
  for (const Json& entry : json.at("targets")) schema.targets.push_back(format_from(entry));
}

}  // namespace architope
