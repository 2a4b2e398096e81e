#pragma once

#include <fmt/format.h>

#include <limits>
#include <string_view>

#include <nlohmann/json.hpp>
#include "architope/error.h"

namespace architope {

using Json = nlohmann::json;

inline constexpr int kMaxNesting = 64;

/// JSON, with comments allowed. Deep nesting is refused before it can exhaust the stack.
Json parse_json(std::string_view text);

/// Reads one JSON object of a configuration. Errors give the key's path, and `finish` refuses keys
/// that nothing asked for.
class Fields {
 public:
  /// With no `path` and `options` set, errors spell the keys as the caller does.
  Fields(const Json& object, std::string path, bool options = false);

  /// Leaves `value` alone if the key is absent.
  void read(const std::string& key, std::string& value,
            const std::vector<std::string>& choices = {});
  void read(const std::string& key, bool& value);
  void read(const std::string& key, double& value,
            double low = std::numeric_limits<double>::lowest(),
            double high = std::numeric_limits<double>::max());
  void read(const std::string& key, int& value, int low, int high);
  /// A list of texts, or one text. Numbers are taken as they are spelled.
  void read(const std::string& key, std::vector<std::string>& value);

  /// The value under `key`, or null.
  const Json& operator[](const std::string& key);
  /// The objects in the list under `key`.
  std::vector<Fields> list(const std::string& key);
  [[nodiscard]] std::string path(const std::string& key) const;
  [[noreturn]] void refuse(const std::string& key, const std::string& expected) const;
  /// `object`, with null for each key that was asked for and that it lacks.
  [[nodiscard]] Json with_known_keys(Json object) const;
  /// Its own object, without the keys that were asked for.
  [[nodiscard]] Json unread() const;
  void finish() const;

 private:
  const Json* object_;
  std::string path_;
  bool options_;
  std::vector<std::string> known_;
};

}  // namespace architope
