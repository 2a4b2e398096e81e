#include "learn/network.h"

#include <bit>

#include "base/random.h"
#include "learn/ridge.h"
#include "nn/embedded.h"

namespace architope {
namespace {

/// Reads all but the family's own keys.
NetworkSettings read_shared_settings(Fields& fields) {
  NetworkSettings settings;
  Training& training = settings.training;
  read_recipe(fields, settings.recipe);
  std::string schedule;
  fields.read("rate", training.rate, 1e-12, 1e30);
  fields.read("batch", training.batch, 1, 1 << 20);
  fields.read("weight-decay", training.weight_decay, 0, 1e3);
  fields.read("beta2", training.beta2, 0, 0.999999);
  fields.read("schedule", schedule, {"constant", "linear"});
  if (schedule == "linear") training.schedule = Training::Schedule::linear;
  return settings;
}

NetworkSettings read_network_settings(const Json& json, const std::string& path) {
  Fields fields(json, path);
  NetworkSettings settings = read_shared_settings(fields);
  settings.shape = fields.unread();
  return settings;
}

Json network_json(const NetworkSettings& settings) {
  const Training& training = settings.training;
  Json json = settings.recipe;
  json.update(settings.shape);
  json.update(
      {{"rate", training.rate},
       {"batch", training.batch},
       {"weight-decay", training.weight_decay},
       {"beta2", training.beta2},
       {"schedule", training.schedule == Training::Schedule::linear ? "linear" : "constant"}});
  return json;
}

Json with_family_defaults(Json shape, const Family& family) {
  for (const auto& [key, values] : family.space.items()) shape.emplace(key, values.front());
  return shape;
}

/// Its model is a chain of the features, the network and the scaling of the targets. With a linear
/// path, the first two are one term of a sum, and the linear model is the other.
class NetworkLearning final : public Learning {
 public:
  NetworkLearning(const Lesson& lesson, const BuiltInFamily& family)
      : settings_(network_settings(lesson.candidate)),
        seed_(derive_seed(lesson.seed, 3)),
        epoch_(lesson.start.state.empty() ? 0 : lesson.start.epoch) {
    const auto& [data, rows, candidate, seed, start, hardware] = lesson;
    const Recipe& recipe = settings_.recipe;
    Stages own = start.model ? stages_of(*start.model->copy()) : Stages();
    const TargetScale scale = fit_target_scale(lesson, recipe, own.unscaler);
    const bool path = recipe.path && candidate.loss->traits().residual;
    if (path && !own.path) {
      const Recipe straight{.trend = recipe.trend, .linear = true};
      own.path = fit_ridge(lesson, straight, scale, kPathPenalty, 3);
    }
    const Features features = own.features ? Features{own.features}
                                           : fit_features(recipe, data, rows, derive_seed(seed, 1));
    samples_.emplace(data, rows, features.module, scale.scaler, own.path);
    // SiLU falls a little before it rises.
    if (has_directions(data.inputs) && settings_.shape.value("activation", "") == "silu")
      settings_.shape["activation"] = "tanh";
    if (!own.network) {
      const kernels::Embedding& embedding = features.embedding;
      const int inputs = samples_->inputs() - embedding.columns() + embedding.width();
      own.network =
          with_embedding(embedding, make(family, inputs, scale.width, derive_seed(seed, 2)));
    }
    engine_ = make_engine(
        hardware,
        {own.network, scale.loss, samples_->inputs(), scale.targets, start.state,
         has_directions(data.inputs) ? limits_of(own.network, *features.module, data) : Limits()});
    model_ = own.path ? chain({blend({chain({features.module, own.network}), own.path}, {{1, 1}}),
                               scale.unscaler})
                      : chain({features.module, own.network, scale.unscaler});
  }

  Checkpoint run_to(int epoch) override {
    train_epochs(*engine_, *samples_, settings_.training, seed_, std::exchange(epoch_, epoch),
                 epoch);
    return {model_, engine_->pause(), epoch};
  }

 private:
  static constexpr double kPathPenalty = 100;

  struct Stages {
    ModulePtr features, network, unscaler, path;
  };

  static Stages stages_of(const Module& model) {
    const auto& outer = model.members();
    if (outer.size() == 3) return {outer[0], outer[1], outer[2]};
    const auto &terms = outer[0]->members(), &inner = terms[0]->members();
    return {inner[0], inner[1], outer[1], terms[1]};
  }

  static Limits limits_of(const ModulePtr& network, Module& features, const Dataset& data) {
    const Trainable parts(network);
    std::vector<int> directions = feature_directions(features, data);
    if (parts.embedded) {
      const kernels::Embedding& embedding = parts.embedded->embedding();
      directions.resize(directions.size() - embedding.columns());
      directions.insert(directions.begin(), embedding.width(), 0);
    }
    return limits_for(*parts.dense, std::move(directions));
  }

  [[nodiscard]] ModulePtr make(const BuiltInFamily& family, int inputs, int outputs,
                               std::uint64_t seed) const {
    ModulePtr network;
    const auto body = [&] {
      network = family.make(inputs, outputs, with_family_defaults(settings_.shape, family), seed);
    };
    family.check ? body() : (void)with_global_seed(seed, body);
    return network;
  }

  NetworkSettings settings_;
  std::uint64_t seed_;
  int epoch_;
  std::optional<Samples> samples_;
  std::unique_ptr<Engine> engine_;
  ModulePtr model_;
};

Candidate with_settings(Candidate candidate, const NetworkSettings& settings) {
  candidate.settings = network_json(settings);
  candidate.epochs = settings.training.epochs;
  return candidate;
}

class NetworkLearner final : public Learner {
 public:
  explicit NetworkLearner(BuiltInFamily family) : family_(std::move(family)) {}

  [[nodiscard]] std::unique_ptr<Learning> begin(const Lesson& lesson) const override {
    return std::make_unique<NetworkLearning>(lesson, family_);
  }

  [[nodiscard]] Json defaults() const override {
    const Json none;
    Fields fields(none, "");
    const Json usual = network_json(read_shared_settings(fields));
    return with_family_defaults(fields.with_known_keys(usual), family_);
  }

  [[nodiscard]] Json checked(const Json& json, const std::string& path) const override {
    const NetworkSettings settings = read_network_settings(json, path);
    if (family_.check) family_.check(with_family_defaults(settings.shape, family_), path);
    return network_json(settings);
  }

  /// About the same number of steps, whatever the rows.
  [[nodiscard]] Json space(std::size_t rows) const override {
    const int epochs = std::clamp<int>(3'000'000 / rows, 4, 400);
    Json space = family_.space;
    space.update({{"rate", {0.001, 0.003, 0.01, 0.03}},
                  {"epochs", {epochs / 4, epochs / 2, epochs}},
                  {"batch", std::clamp<int>(rows / 8, 4, 128)}});
    return space;
  }

  [[nodiscard]] double cost(const Candidate& candidate, std::size_t rows,
                            int columns) const override {
    const auto [shape, recipe, training] = network_settings(candidate);
    const bool dense = candidate.family == "dense";
    const double height = dense ? shape.value("height", 50.0) : 1000;
    const double depth = dense ? shape.value("depth", 1.0) : 1;
    const double gridded = recipe.grid > 0 && columns * recipe.embedding <= 384 ? columns : 0;
    const double features = columns + std::min(768.0, columns * recipe.bins / 2.0) +
                            2 * recipe.waves + 1.5 * gridded * recipe.embedding;
    const double products = height * (2 * features + 3 * std::max(0.0, depth - 1) * height + 10);
    // Adam's pass over the weights costs as much as some 25 rows a step.
    return 1e-9 * rows * (products / 200 * (1 + 25.0 / training.batch) + 25 * gridded);
  }

  [[nodiscard]] bool keeps_directions() const override { return family_.keeps_directions; }

  [[nodiscard]] bool passes_shorter_runs(const Candidate& candidate) const override {
    return network_settings(candidate).training.schedule == Training::Schedule::constant;
  }

  /// The work grows with the square root of the rows.
  [[nodiscard]] Candidate resized(const Candidate& candidate, std::size_t from,
                                  std::size_t to) const override {
    NetworkSettings settings = network_settings(candidate);
    Training& training = settings.training;
    const double factor = std::sqrt(static_cast<double>(from) / static_cast<double>(to));
    training.epochs = std::max<int>(4, std::lround(training.epochs * std::min(factor, 4.0)));
    training.batch = std::max(8, training.batch * batch_for(to) / batch_for(from));
    // The shortest waves and cells span a fixed number of rows.
    Recipe& recipe = settings.recipe;
    recipe.place_frequency = std::min(std::round(recipe.place_frequency / factor), 1e6);
    recipe.time_frequency = std::min(std::round(recipe.time_frequency / factor / factor), 1e6);
    if (to < from)
      recipe.grid =
          std::max(std::min(recipe.grid, 8), static_cast<int>(recipe.grid / factor / factor));
    recipe.date_grid = static_cast<int>(std::min(recipe.date_grid / factor / factor, 65'536.0));
    training.weight_decay *= std::min(factor, 1.0);
    return with_settings(candidate, settings);
  }

  [[nodiscard]] std::optional<Candidate> for_tuning(const Candidate& candidate,
                                                    std::size_t rows) const override {
    NetworkSettings settings = network_settings(candidate);
    Training& training = settings.training;
    training.epochs = std::clamp(training.epochs / 4, 2, 12);
    training.rate /= 5;
    training.batch = std::min(training.batch, 2 * batch_for(rows));
    return with_settings(candidate, settings);
  }

  [[nodiscard]] std::string journal_key() const override { return family_.journal_key; }

 private:
  BuiltInFamily family_;
};

}  // namespace

NetworkSettings network_settings(const Candidate& candidate) {
  NetworkSettings settings = read_network_settings(candidate.settings, "");
  settings.recipe.columns = candidate.columns;
  settings.training.epochs = candidate.epochs;
  return settings;
}

Candidate network_candidate(const NetworkSettings& settings, TaskPtr loss,
                            const std::string& family) {
  return {family, network_json(settings), std::move(loss), settings.training.epochs,
          settings.recipe.columns};
}

int batch_for(std::size_t rows) {
  const std::size_t most = rows > 100'000 ? 512 : 256;
  return static_cast<int>(std::clamp<std::size_t>(std::bit_ceil(rows / 32), 16, most));
}

std::map<std::string, std::shared_ptr<const Learner>> network_learners() {
  std::map<std::string, std::shared_ptr<const Learner>> by_name;
  for (const auto& [name, family] : built_in_families()) {
    by_name[name] = std::make_shared<NetworkLearner>(family);
  }
  return by_name;
}

bool register_family(const std::string& name, Family family) {
  return register_learner(name, std::make_shared<NetworkLearner>(BuiltInFamily{std::move(family)}));
}

}  // namespace architope
