#include "base/fields.h"

#include <fmt/ranges.h>

#include <set>

#include "base/message.h"
#include "base/names.h"

namespace architope {

Json parse_json(std::string_view text) {
  std::vector<std::set<std::string>> keys;  // Of each object that is open.
  const auto check = [&](int depth, Json::parse_event_t event, Json& value) {
    if (depth > kMaxNesting)
      throw UsageError(fmt::format("JSON nests deeper than {}", kMaxNesting));
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key && !keys.back().insert(value.get<std::string>()).second)
      throw UsageError(
          fmt::format("The key {} occurs twice in one object. Remove one.", value.dump()));
    return true;
  };
  return Json::parse(text, check, true, true);
}

Fields::Fields(const Json& object, std::string path, bool options)
    : object_(&object), path_(std::move(path)), options_(options) {
  if (!object.is_object() && !object.is_null()) {
    throw UsageError(fmt::format("{} must be an object of keys and values, not {:.60}.",
                                 path_.empty() ? "The configuration" : path_, object.dump()));
  }
}

const Json& Fields::operator[](const std::string& key) {
  static const Json absent;
  if (std::ranges::find(known_, key) == known_.end()) known_.push_back(key);
  return object_->contains(key) ? (*object_)[key] : absent;
}

std::string Fields::path(const std::string& key) const {
  if (options_) return option_name(key);
  return path_.empty() ? key : path_ + "." + key;
}

void Fields::refuse(const std::string& key, const std::string& expected) const {
  if (!object_->contains(key)) {
    throw UsageError(fmt::format("{} is missing; it must be {}.", path(key), expected));
  }
  throw UsageError(
      fmt::format("{} must be {}, not {}.", path(key), expected,
                  (*object_)[key].dump(-1, ' ', false, Json::error_handler_t::replace)));
}

void Fields::read(const std::string& key, std::string& value,
                  const std::vector<std::string>& choices) {
  const Json& given = (*this)[key];
  if (given.is_null()) return;
  if (!choices.empty() &&
      std::ranges::count(choices, given.is_string() ? given.get<std::string>() : "") == 0) {
    refuse(key, fmt::format("one of {}", fmt::join(choices, ", ")));
  }
  if (!given.is_string()) refuse(key, "text");
  value = given;
}

void Fields::read(const std::string& key, bool& value) {
  const Json& given = (*this)[key];
  if (given.is_null()) return;
  if (!given.is_boolean()) refuse(key, "true or false");
  value = given;
}

void Fields::read(const std::string& key, double& value, double low, double high) {
  const Json& given = (*this)[key];
  if (given.is_null()) return;
  if (!given.is_number()) refuse(key, "a number");
  if (!(given >= low && given <= high)) refuse(key, fmt::format("from {} to {}", low, high));
  value = given;
}

void Fields::read(const std::string& key, int& value, int low, int high) {
  double number = value;
  read(key, number, low, high);
  if (number != std::floor(number)) refuse(key, "a whole number");
  value = static_cast<int>(number);
}

void Fields::read(const std::string& key, std::vector<std::string>& value) {
  const Json& given = (*this)[key];
  if (given.is_null()) return;
  if (given.is_object()) refuse(key, "text or a list of texts");
  value.clear();
  for (const Json& item : given) {
    if (!item.is_string() && !item.is_number()) refuse(key, "text or a list of texts");
    value.push_back(item.is_string() ? item.get<std::string>() : item.dump());
  }
}

std::vector<Fields> Fields::list(const std::string& key) {
  const Json& given = (*this)[key];
  if (!given.is_null() && !given.is_array()) refuse(key, "a list");
  std::vector<Fields> items;
  for (const Json& item : given)
    items.emplace_back(item, fmt::format("{}[{}]", path(key), items.size()));
  return items;
}

Json Fields::with_known_keys(Json object) const {
  for (const std::string& key : known_) object.emplace(key, nullptr);
  return object;
}

Json Fields::unread() const {
  Json rest = object_->is_null() ? Json::object() : *object_;
  for (const std::string& key : known_) rest.erase(key);
  return rest;
}

void Fields::finish() const {
  for (const auto& [key, value] : object_->items()) {
    if (std::ranges::find(known_, key) != known_.end()) continue;
    throw UsageError(fmt::format(R"(Unknown key "{}". {})", path(key), suggest(key, known_)));
  }
}

}  // namespace architope
