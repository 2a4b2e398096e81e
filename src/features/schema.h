#pragma once

#include "architope/schema.h"
#include "nn/tensors.h"

namespace architope {

inline constexpr std::size_t kMaxLevels = 2'000'000;

struct SchemaOptions {
  std::vector<std::string> targets;
  std::vector<std::string> excluded;  ///< Weights, groups, the split.
  std::vector<std::string> forced;    ///< Inputs even if they look constant or like identifiers.
  bool only_forced = false;
  std::string latitude, longitude;
};

struct InferredSchema {
  Schema schema;
  std::vector<std::pair<std::string, std::string>> left_out;  ///< A column, and why.
};

/// Chooses and describes the inputs, from `rows` alone.
InferredSchema infer_schema(const Table& table, const Rows& rows, const SchemaOptions& options);

/// Whether one of the words of `name` matches `pattern`: "pickup_lat" and "PickupLat" hold "lat".
bool has_word(const std::string& name, const char* pattern);

/// A warning for each column that may not mean what it was read as.
std::vector<std::string> doubts_about(const Schema& schema);

/// `schema`, with the ranges that `rows` add, and their new labels after the old ones.
Schema widened(Schema schema, const Table& table, const Rows& rows);

/// The index of a named input. An absent one is a DataError that suggests the nearest.
int input_index(const std::vector<Input>& inputs, const std::string& name);

/// The columns of the table that are read, each with the inputs that come from it.
std::vector<std::pair<std::string, std::vector<int>>> inputs_by_column(
    const std::vector<Input>& inputs);

/// Whether an input comes from a column of labels or of text.
inline bool reads_text(const Input& input) {
  return input.words || input.kind == ColumnKind::category;
}

/// The index of the input that is an exposure, or -1.
int exposure_column(const std::vector<Input>& inputs);

/// How an input is read, in a few words.
std::string describe(const Input& input);
std::string format_value(const Input& input, double value);

/// The float64 [rows, names] matrix of columns of numbers.
Tensor numbers_of(const Table& table, const std::vector<std::string>& names);

void to_json(Json& json, const Schema& schema);
void from_json(const Json& json, Schema& schema);

}  // namespace architope
