#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "architope/choice.h"
#include "architope/context.h"
#include "architope/training.h"

// What each command can be told. A field is also a flag and a configuration key, with '-' for '_';
// docs/commands.md describes them. The function that takes the options checks them.
namespace architope {

inline constexpr const char* kVersion = "0.1.0";

using Names = std::vector<std::string>;

enum class Effort { quick, standard, thorough };
enum class SearchKind { racing, exhaustive };
enum class Pattern { oblique, boxes, curved, smooth, noise, phases, flow, tariff };

template <>
inline constexpr const char* kChoiceNames<Effort> = "quick|standard|thorough";
template <>
inline constexpr const char* kChoiceNames<SearchKind> = "racing|exhaustive";
template <>
inline constexpr const char* kChoiceNames<Pattern> =
    "oblique|boxes|curved|smooth|noise|phases|flow|tariff";
template <>
inline constexpr const char* kChoiceNames<EngineKind> = "fused|libtorch";
template <>
inline constexpr const char* kChoiceNames<Device> = "cpu|cuda";
template <>
inline constexpr const char* kChoiceNames<Precision> = "auto|fp32";

/// Of `fit`, and of `compare`, which makes the model of `fit` among others.
struct Options {
  std::string data, out;

  // Reading files
  std::string encoding, date_format, decimal;
  Names missing, genuine, categorical, numeric, drop;

  // The problem
  Names target;
  nlohmann::json partition = "auto";
  Names merge, zero;
  std::string split_column, weight, group, time, fold_column, latitude, longitude;
  std::string loss = "auto";
  bool allow_negative = false;
  std::string exposure;
  Names increasing, decreasing;
  bool regression = false;  ///< Whether "auto" is kept from taking the target for classes.
  Names text;

  // The search
  int seed = 0, split_seed = 2000;
  int trials = 0;  ///< 0: as many as suit the table and the effort.
  int folds = 4;
  Choice<SearchKind> search = SearchKind::racing;
  Choice<Effort> effort = Effort::standard;
  double time_limit = 0;
  bool neighbours = false, no_neighbours = false;  ///< The second overrules the first.
  std::string like;
  nlohmann::json candidates;

  // compare alone
  double test_share = 0.3, unit = 1;
  int repeats = 1;
  bool curves = false;
  nlohmann::json space, models;

  // The machine
  int threads = 0;
  Choice<EngineKind> engine = EngineKind::fused;
  Choice<Device> device = Device::cpu;
  Choice<Precision> precision = Precision::automatic;

  std::string report, held_out;

  /// No flag: the keys that were given. `like` takes the others from its model, if they are at
  /// their defaults.
  Names stated;
};

struct RefitOptions {
  std::string data, out;
  std::string encoding, date_format, decimal;
  Names missing, genuine, numeric;
  std::string split_column, weight, group, time;  ///< The last three default to the model's.
  int seed = 0;
  Names part;
  int threads = 0;
  Choice<EngineKind> engine = EngineKind::fused;
  Choice<Device> device = Device::cpu;
  Choice<Precision> precision = Precision::automatic;
  Names stated;  ///< As in `Options`.
};

struct PredictOptions {
  std::string data, out;
  std::string encoding, date_format, decimal;
  Names missing, numeric, keep;
  int threads = 0;
  double interval = 0;
  bool explain = false, part_probabilities = false;
};

struct EvaluateOptions {
  std::string data;
  std::string encoding, date_format, decimal;
  Names missing, genuine, numeric;
  std::string split_column, weight;
  int threads = 0;
  double interval = 0;
  bool json = false;
  std::string report;
};

struct InspectOptions {
  bool json = false;
};

struct ExportOptions {
  std::string out;
  double interval = 0;
};

struct ConstructOptions {
  std::string out;
  bool json = false;
  std::string function, activation = "sigmoid", plot;
  double lipschitz = -1, epsilon = 0, from = 0, to = 1;
  int dim = 1, width = 64;
  bool adaptive = false, constants = false;
};

struct GenerateOptions {
  std::string out;
  int seed = 0;
  Choice<Pattern> kind = Pattern::oblique;
  int rows = 20'000, columns = 6, parts = 5;
  double noise = 0.02;
};

/// A JSON configuration, checked. A relative "data" is taken from the file's folder.
Options read_options(const std::filesystem::path& path);

}  // namespace architope
