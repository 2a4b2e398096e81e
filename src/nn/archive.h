#pragma once

#include <string_view>

#include "architope/module.h"

namespace architope {

inline constexpr int kFormatVersion = 2;

/// Modules, tensors and JSON that travel together, as a model file or as a job's result.
struct Archive {
  Json manifest = Json::object();
  std::map<std::string, ModulePtr> modules;
  std::map<std::string, Tensor> tensors;
  int version = kFormatVersion;  ///< Of the format that it was read from.
};

/// The bytes of a safetensors file, with a format version and a checksum in its metadata.
std::string pack(const Archive& archive);

/// Modules come back in evaluation mode. Damaged or newer bytes are a DataError that gives the
/// reason.
Archive unpack(std::string_view bytes);

/// `value`, which must be a whole number of 0 or more, or hold only such. Json would cast any other
/// number to an integer unchecked.
Json whole_numbers(const Json& value);

/// The whole number under `key`, or 0 if there is none.
std::int64_t count_at(const Json& object, const char* key);

/// Puts `header` and `data` together under a fresh checksum.
std::string seal(Json header, std::string_view data);

}  // namespace architope
