#pragma once

#include <chrono>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "architope/error.h"
#include "architope/executor.h"

namespace architope {

inline constexpr const char* kVersion = "0.1.0";

/// What the commands can be told. Each field is a flag and a configuration key, with '-' for '_';
/// docs/commands.md describes them.
struct Options {
  using Names = std::vector<std::string>;

  std::string data, out;

  // Reading files
  std::string encoding, date_format, decimal;
  Names missing, genuine, categorical, numeric, drop, keep;

  // The problem
  Names target;
  nlohmann::json partition = "auto";
  Names merge, zero;
  std::string split_column, weight, group, time, latitude, longitude;
  std::string loss = "mae";
  bool allow_negative = false;

  // The search
  int seed = 0, split_seed = 2000;
  int trials = 0;  ///< 0: as many as suit the table and the effort.
  int folds = 4;
  std::string search = "racing", effort = "standard";
  double time_limit = 0;
  bool no_neighbours = false;
  std::string like;
  Names part;
  nlohmann::json candidates;

  // compare
  double test_share = 0.3, unit = 1;
  int repeats = 1;
  bool curves = false;
  nlohmann::json space, models;

  // The machine
  int threads = 0;
  std::string engine = "fused", device = "cpu", precision = "auto";

  // Results
  double interval = 0;
  bool explain = false, json = false;
  std::string report;

  // construct
  std::string function, activation = "sigmoid", plot;
  double lipschitz = -1, epsilon = 0, from = 0, to = 1;
  int dim = 1, width = 64;
  bool adaptive = false, constants = false;

  // generate
  std::string kind = "oblique";
  int rows = 20'000, columns = 6, parts = 5;
  double noise = 0.02;

  /// No flag: the keys that were given. Retraining takes the others from the model, if they are at
  /// their defaults.
  Names stated;
};

/// A JSON configuration, checked. A relative "data" is taken from the file's folder.
Options read_options(const std::filesystem::path& path);

/// Where a run takes place. None of it changes a result.
struct Context {
  Notify note = [](const std::string&) {};
  /// The share of a stage that is done; 0 opens the stage and 1 closes it.
  std::function<void(const std::string&, double)> progress = [](const std::string&, double) {};
  std::filesystem::path journal;       ///< Where finished jobs wait for a rerun; empty for nowhere.
  std::shared_ptr<Executor> executor;  ///< Null for this machine's threads.
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
};

}  // namespace architope
