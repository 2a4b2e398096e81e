#pragma once

#include <optional>

#include "architope/metrics.h"
#include "architope/options.h"

namespace architope {

/// How a model did on some rows.
struct Score {
  Metrics all;
  std::map<std::string, Metrics> targets;  ///< By name, if there are several.
  std::optional<Metrics> baseline;         ///< Of the best single value for all these rows.
  double mean = NAN;                       ///< Of the targets.
  std::string method;                      ///< A sentence: which rows, and how they were held out.
};

/// A choice between a plainer model and a richer one, made on held-out rows.
struct Decision {
  std::string question, subject;
  double gain = 0;             ///< The share of the loss that the richer one saves.
  double standard_errors = 0;  ///< That saving, over its standard error.
  bool taken = false;
};

/// How a model was made, and how well it did. `inspect` gives it as JSON.
struct Record {
  enum class Maker { other, fit, compare, construct };

  /// The options that `refit` and `like` go on with.
  struct Kept {
    std::string weight, group, time;
    Choice<Effort> effort = Effort::standard;
    int folds = 4;
    Names zero;
    bool allow_negative = false, neighbours = false;
  };

  /// One candidate of the ensemble that is f_0.
  struct Member {
    double weight = 0;
    Json settings;
  };

  struct Part {
    std::int64_t rows = 0;
    std::string uses = "f_0";                  ///< In words.
    std::optional<double> error, f0_error;     ///< The held-out loss of its model, and of f_0.
    std::map<std::string, double> importance;  ///< The rise in error when a column is shuffled.
  };

  /// How the first target's mean prediction in a part changes along a column.
  struct Effect {
    std::string column, part;
    std::vector<double> values, predictions;  ///< A label is an index into the input's levels.
  };

  Maker made_by = Maker::other;
  std::int64_t rows = 0;                        ///< Trained on.
  std::map<std::string, std::string> left_out;  ///< Columns, with the reason.
  std::vector<std::string> remarks;
  std::optional<Score> test;

  // From `fit`
  Json partition;  ///< As `Options::partition` would state it.
  Kept kept;
  std::vector<Member> members;
  std::vector<Part> parts;  ///< As `Model::part_names`.
  std::vector<Decision> decisions;
  std::vector<Effect> effects;
  std::map<std::string, double> importance;  ///< As a part's, with rows shuffled across all parts.
  std::optional<Score> error, latest;
  /// If rows come in groups, and new ones are harder. `error` is then the first if a label tells
  /// the model which groups it knows, and otherwise the second.
  std::optional<Score> known_groups, new_groups;
  std::string latest_by;  ///< The date that `latest` goes by, unless the folds went by it too.

  std::map<std::string, Json> chosen;  ///< From `compare`: the winning settings, by part.
  Json construction;                   ///< From `construct`: its figures.
};

void to_json(Json& json, const Score& score);
void from_json(const Json& json, Score& score);

}  // namespace architope
