#include <fmt/ranges.h>

#include "features/dataset.h"
#include "features/labels.h"
#include "features/schema.h"
#include "features/words.h"

namespace architope {
namespace {

void count_novelties(const Input& input, std::span<const double> values, Novelties& novelties) {
  if (input.words && input.score == 0 && !input.words->by_level.defined()) {
    const auto wordless = std::ranges::count_if(values, [&](double score) {
      return score == 0 || (std::isnan(score) && !input.has_missing);
    });
    if (wordless > 0)
      novelties.counts[fmt::format(R"(with no known word in "{}")", input.source)] += wordless;
  }
  if (input.role == Input::Role::exposure || input.words) return;
  const bool text = input.kind == ColumnKind::category;
  const bool bounded = text || input.kind == ColumnKind::date || input.role != Input::Role::plain;
  // Test rows pass the range of a plain number by a little as a matter of course.
  const double slack = bounded ? 0 : (input.high - input.low) / 20;
  std::int64_t missing = 0, outside = 0;
  for (const double value : values) {
    missing += static_cast<int>(std::isnan(value) && !input.has_missing);
    outside += static_cast<int>(value < input.low - slack || value > input.high + slack);
  }
  if (missing > 0) novelties.counts[fmt::format(R"(missing in "{}")", input.name)] += missing;
  const char* cause = text ? "with a rare or unseen label in" : "beyond the training range of";
  if (outside > 0) novelties.counts[fmt::format(R"({} "{}")", cause, input.name)] += outside;
}

}  // namespace

std::string Novelties::message() const {
  if (counts.empty()) return {};
  std::vector<std::string> causes;
  causes.reserve(counts.size());
  for (const auto& [cause, count] : counts) causes.push_back(fmt::format("{} {}", count, cause));
  return fmt::format("Some rows are unlike any in training, so trust their predictions less: {}.",
                     fmt::join(causes, "; "));
}

Tensor encode(const Schema& schema, const Table& table, Novelties* novelties) {
  const std::int64_t rows = table.rows(), width = std::ssize(schema.inputs);
  Tensor x = at::empty({rows, width}, at::kDouble);
  double* out = x.data_ptr<double>();
  std::vector<double> coded;
  Tensor scores;
  for (std::int64_t j = 0; j < width; ++j) {
    const Input& input = schema.inputs[j];
    const Column& column = table.column(input.column());
    const bool text = reads_text(input);
    if (text != (column.kind == ColumnKind::category) || std::ssize(column.values) != rows) {
      throw DataError(fmt::format(R"({}: column "{}" must hold {} cells of {}, as in training.)",
                                  table.source, column.name, rows, text ? "text" : "numbers"));
    }
    if (text) {
      if (input.words && (input.score == 0 || !scores.defined()))
        scores = input.words->scores_of(column.labels);
      const std::vector<double> codes = input.words
                                            ? to_vector<double>(scores.select(1, input.score))
                                            : level_codes(input, column);
      coded = column.values;
      for (double& value : coded) {
        if (!std::isnan(value)) value = codes.at(static_cast<std::size_t>(value));
      }
    }
    const std::vector<double>& values = text ? coded : column.values;
    if (input.role == Input::Role::exposure &&
        !std::ranges::all_of(values, [](double value) { return value >= 0; })) {
      throw DataError(fmt::format(
          R"({}: the exposure "{}" has an empty or negative cell. Give every row a number of 0 or more.)",
          table.source, input.name));
    }
    for (std::int64_t row = 0; row < rows; ++row) out[row * width + j] = values[row];
    if (novelties != nullptr) count_novelties(input, values, *novelties);
  }
  return x;
}

Schema widened(Schema schema, const Table& table, const Rows& rows) {
  for (Input& input : schema.inputs) {
    if (input.words) continue;
    const Column& column = table.column(input.name);
    const bool text = input.kind == ColumnKind::category;
    std::vector<std::int64_t> uses(column.labels.size());
    for (const int row : rows) {
      const double value = column.values[row];
      input.has_missing |= std::isnan(value);
      if (std::isnan(value)) continue;
      if (text) ++uses.at(static_cast<std::size_t>(value));
      input.low = std::min(input.low, value);
      input.high = std::max(input.high, value);
    }
    if (!text) continue;
    for (std::size_t i = 0; const double code : level_codes(input, column)) {
      if (code != kUnseen) uses[i] = 0;
      ++i;
    }
    std::ranges::move(levels_of(column.labels, uses, kPooledRows),
                      std::back_inserter(input.levels));
    input.high = static_cast<double>(input.levels.size()) - 1;
  }
  return schema;
}

Tensor numbers_of(const Table& table, const std::vector<std::string>& names) {
  Schema schema;
  for (const auto& name : names) {
    if (table.column(name).kind == ColumnKind::category) {
      throw DataError(fmt::format(R"({}: column "{}" must hold numbers.)", table.source, name));
    }
    schema.inputs.push_back({{name}});
  }
  return encode(schema, table);
}

}  // namespace architope
