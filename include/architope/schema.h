#pragma once

#include "architope/module.h"
#include "architope/rows.h"
#include "architope/table.h"

namespace architope {

struct Words;

/// One column that a model reads, as training saw it.
struct Input : ColumnFormat {
  enum class Role {
    plain,
    latitude,
    longitude,
    exposure,  ///< The prediction is a rate times this column, which no learner reads.
  };
  Role role = Role::plain;
  double period = 0;  ///< Of a column that goes round, such as 24 for an hour; otherwise 0.
  std::vector<std::string> levels;
  double low = 0, high = 0;
  bool has_missing = false;
  bool has_time = false;  ///< Whether dates come with a time of day.
  int refines = -1;       ///< Of a moment made of a date and a time of day: the date's column.
  int direction = 0;      ///< 1 if predictions never fall as it rises, and -1 if they never rise.

  /// A column of text gives a few inputs in a row, each a score of its words.
  std::string source;  ///< That column's name.
  std::shared_ptr<const Words> words;
  int score = 0;

  /// How the training rows spread: the share between each two of the `cuts`, and beyond either end,
  /// and last the share that is missing. Of labels, the cuts part the commonest from the rest.
  std::vector<double> cuts, shares;

  /// The column of the table that it comes from.
  [[nodiscard]] const std::string& column() const { return source.empty() ? name : source; }
};

struct Schema {
  std::vector<Input> inputs;
  std::vector<ColumnFormat> targets;
  std::vector<std::string> missing;  ///< Further spellings of a missing value.
  std::vector<std::string> genuine;  ///< Values that only look like codes for one.
};

/// A table as learners see it.
struct Dataset {
  std::vector<Input> inputs;
  Tensor x;                    ///< float64 [rows, inputs], laid out as by `encode`.
  Tensor y;                    ///< float64 [rows, targets]
  std::vector<float> weights;  ///< Of mean 1, or empty.

  [[nodiscard]] std::int64_t rows() const { return x.size(0); }
  [[nodiscard]] double weight(std::int32_t row) const { return weights.empty() ? 1 : weights[row]; }
};

/// Counts the cells that training never met, by column and cause.
struct Novelties {
  std::map<std::string, std::int64_t> counts;
  /// One warning for all of them; empty if there are none.
  [[nodiscard]] std::string message() const;
};

/// The float64 [rows, inputs] matrix that models take: numbers as they are, dates as Unix seconds,
/// labels as indices into `Input::levels` (-1 if unseen), and NaN where missing.
Tensor encode(const Schema& schema, const Table& table, Novelties* novelties = nullptr);

}  // namespace architope
