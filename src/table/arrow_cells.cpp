#include "table/arrow_cells.h"

#include <arrow/array.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_time.h>
#include <arrow/compute/cast.h>
#include <arrow/extension_type.h>
#include <arrow/util/key_value_metadata.h>
#include <fmt/ranges.h>

#include <chrono>
#include <cmath>
#include <nlohmann/json.hpp>

#include "table/cells.h"
#include "table/durations.h"

namespace architope::table_detail {
namespace {

ColumnKind kind_of(arrow::Type::type type) {
  if (arrow::is_numeric(type) || arrow::is_decimal(type) || type == arrow::Type::DURATION)
    return ColumnKind::number;
  if (arrow::is_time(type)) return ColumnKind::time;
  return arrow::is_date(type) || type == arrow::Type::TIMESTAMP ? ColumnKind::date
                                                                : ColumnKind::category;
}

// Dates, times and durations as seconds.
arrow::Result<std::vector<double>> to_values(std::shared_ptr<arrow::Array> array) {
  const auto type = array->type();
  const double seconds = type->id() == arrow::Type::DATE32 ? 86400 : 1;
  double ticks = type->id() == arrow::Type::DATE64 ? 1000 : 1;
  if (type->id() == arrow::Type::TIMESTAMP) {
    ticks = std::pow(1000, +static_cast<const arrow::TimestampType&>(*type).unit());
  } else if (arrow::is_time(type->id())) {
    ticks = std::pow(1000, +static_cast<const arrow::TimeType&>(*type).unit());
  } else if (type->id() == arrow::Type::DURATION) {
    ticks = std::pow(1000, +static_cast<const arrow::DurationType&>(*type).unit());
  }
  if (kind_of(type->id()) != ColumnKind::number || type->id() == arrow::Type::DURATION) {
    const auto integer = type->bit_width() == 32 ? arrow::int32() : arrow::int64();
    ARROW_ASSIGN_OR_RAISE(array, array->View(integer));
  }
  const auto rounding = arrow::compute::CastOptions::Unsafe();
  ARROW_ASSIGN_OR_RAISE(array, arrow::compute::Cast(*array, arrow::float64(), rounding));
  std::vector<double> values;
  values.reserve(array->length());
  for (const auto value : static_cast<const arrow::DoubleArray&>(*array)) {
    values.push_back(value.value_or(kMissing) * seconds / ticks);
  }
  return values;
}

arrow::Result<std::shared_ptr<arrow::Array>> to_text(const arrow::Array& array) {
  if (array.type_id() != arrow::Type::DOUBLE)
    return arrow::compute::Cast(array, arrow::large_utf8());
  // Arrow would write the identifier 123456789012 with an exponent.
  arrow::LargeStringBuilder text;
  for (const auto value : static_cast<const arrow::DoubleArray&>(array)) {
    ARROW_RETURN_NOT_OK(text.Append(value ? fmt::format("{}", *value) : ""));
  }
  return text.Finish();
}

struct Extension {
  std::string name, settings;
};

// Arrow leaves an extension that it does not know in the field's notes.
Extension extension_of(const arrow::Field& field) {
  if (const auto* known = dynamic_cast<const arrow::ExtensionType*>(field.type().get()))
    return {known->extension_name(), known->Serialize()};
  const auto note = [&](const char* key) {
    return field.metadata() ? field.metadata()->Get(key).ValueOr("") : "";
  };
  return {note("ARROW:extension:name"), note("ARROW:extension:metadata")};
}

arrow::Result<std::shared_ptr<arrow::Array>> uuid_text(const arrow::FixedSizeBinaryArray& array) {
  arrow::LargeStringBuilder text;
  for (const auto value : array) {
    std::string digits;
    for (const unsigned char byte : value.value_or(""))
      digits += fmt::format(
          "{}{:02x}",
          digits.size() >= 8 && digits.size() <= 23 && digits.size() % 5 == 3 ? "-" : "", byte);
    ARROW_RETURN_NOT_OK(text.Append(digits));
  }
  return text.Finish();
}

// The first moment of each period. pandas counts them from the one that holds 1 January 1970.
arrow::Result<std::shared_ptr<arrow::Array>> period_starts(const arrow::Int64Array& array,
                                                           const std::string& settings) {
  static const std::map<std::string, std::pair<int, std::int64_t>> kMonthsAndSeconds = {
      {"Y-DEC", {12, 0}}, {"A-DEC", {12, 0}},     {"Q-DEC", {3, 0}}, {"M", {1, 0}},
      {"D", {0, 86400}},  {"W-SUN", {0, 604800}}, {"h", {0, 3600}},  {"H", {0, 3600}},
      {"min", {0, 60}},   {"T", {0, 60}},         {"s", {0, 1}},     {"S", {0, 1}}};
  const auto json = nlohmann::json::parse(settings, nullptr, false);
  const bool named = json.is_object() && json.value("freq", nlohmann::json()).is_string();
  const auto length = kMonthsAndSeconds.find(named ? json["freq"].get<std::string>() : "");
  if (length == kMonthsAndSeconds.end()) return arrow::Status::NotImplemented(settings);
  const auto [months, seconds] = length->second;
  // Week 1 began on Monday, 29 December 1969.
  const std::int64_t origin = length->first == "W-SUN" ? -10 * 86400 : 0;
  arrow::TimestampBuilder starts(arrow::timestamp(arrow::TimeUnit::SECOND),
                                 arrow::default_memory_pool());
  for (const auto count : array) {
    using namespace std::chrono;
    const std::int64_t own = std::clamp<std::int64_t>(count.value_or(0), -1e12, 1e12);
    const sys_days month = year(1970) / January / 1 +
                           std::chrono::months(std::clamp<std::int64_t>(own * months, -1e5, 1e5));
    ARROW_RETURN_NOT_OK(
        count ? starts.Append(origin + own * seconds + month.time_since_epoch().count() * 86400L)
              : starts.AppendNull());
  }
  return starts.Finish();
}

arrow::Result<std::shared_ptr<arrow::Array>> without_extension(std::shared_ptr<arrow::Array> array,
                                                               const Extension& extension) {
  if (array->type_id() == arrow::Type::EXTENSION)
    array = static_cast<const arrow::ExtensionArray&>(*array).storage();
  if (extension.name == "arrow.uuid" && array->type_id() == arrow::Type::FIXED_SIZE_BINARY)
    return uuid_text(static_cast<const arrow::FixedSizeBinaryArray&>(*array));
  if (extension.name == "pandas.period" && array->type_id() == arrow::Type::INT64)
    return period_starts(static_cast<const arrow::Int64Array&>(*array), extension.settings);
  return array;
}

Zone zone_of(const arrow::DataType& type) {
  if (type.id() != arrow::Type::TIMESTAMP)
    return arrow::is_date(type.id()) ? Zone::none : Zone::unknown;
  const std::string& name = static_cast<const arrow::TimestampType&>(type).timezone();
  return name.empty()                                             ? Zone::none
         : name == "UTC" || name == "+00:00" || name == "Etc/UTC" ? Zone::utc
                                                                  : Zone::offset;
}

// Whole numbers may be codes or dates, and may have more digits than a double holds.
bool is_whole(const arrow::DataType& type) {
  return arrow::is_integer(type.id()) ||
         (arrow::is_decimal(type.id()) &&
          static_cast<const arrow::DecimalType&>(type).scale() == 0);
}

}  // namespace

std::string type_name(const arrow::Field& field) {
  const auto [name, settings] = extension_of(field);
  return name == "pandas.period" ? name + " " + settings
         : name.empty()          ? field.type()->ToString()
                                 : name;
}

arrow::Result<Cells> to_cells(std::shared_ptr<arrow::Array> array, const arrow::Field& field,
                              const Request& request, Block& block) {
  ARROW_ASSIGN_OR_RAISE(array, without_extension(array, extension_of(field)));
  if (array->type_id() == arrow::Type::DICTIONARY) {
    const auto& coded = static_cast<const arrow::DictionaryArray&>(*array);
    auto values = coded.dictionary();
    // Arrow cannot look up views of strings, which polars uses.
    if (values->type_id() == arrow::Type::STRING_VIEW) {
      ARROW_ASSIGN_OR_RAISE(values, to_text(*values));
    }
    const arrow::DictionaryArray plain(arrow::dictionary(coded.indices()->type(), values->type()),
                                       coded.indices(), values);
    ARROW_ASSIGN_OR_RAISE(array, arrow::compute::Cast(plain, values->type()));
  }
  Cells cells;
  const auto kind = kind_of(array->type_id());
  const auto asked = request.target && !request.kind ? ColumnKind::number : request.kind;
  const bool open = !asked && is_whole(*array->type());
  if (kind != ColumnKind::category && kind == asked.value_or(kind) && !open) {
    cells.kind = kind;
    cells.zone = zone_of(*array->type());
    if (array->type_id() == arrow::Type::DURATION) cells.unit = kSeconds;
    ARROW_ASSIGN_OR_RAISE(cells.values, to_values(array));
    return cells;
  }
  ARROW_ASSIGN_OR_RAISE(array, to_text(*array));
  block.owners.push_back(array);
  for (const auto cell : static_cast<const arrow::LargeStringArray&>(*array)) {
    cells.text.push_back(cell.value_or(""));
  }
  return cells;
}

}  // namespace architope::table_detail
