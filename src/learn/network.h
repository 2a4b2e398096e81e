#pragma once

#include "architope/learner.h"
#include "architope/registry.h"
#include "features/recipe.h"
#include "learn/trainer.h"

// Networks of any `Family`, trained by Adam on the features of a `Recipe`.
namespace architope {

/// `Candidate::settings`, typed.
struct NetworkSettings {
  Json shape = Json::object();  ///< The family's own; absent ones take its defaults.
  Recipe recipe;
  Training training;
};

NetworkSettings network_settings(const Candidate& candidate);
Candidate network_candidate(const NetworkSettings& settings, TaskPtr loss,
                            const std::string& family = "dense");

/// The size of batch that suits this many rows.
int batch_for(std::size_t rows);

/// A family that comes with the library, and so is known to leave LibTorch's generator alone.
struct BuiltInFamily : Family {
  /// Refuses bad settings, with no network made.
  std::function<void(const Json& settings, const std::string& path)> check;
  bool keeps_directions = false;  ///< Only a dense network can.
};
std::map<std::string, BuiltInFamily> built_in_families();

/// A learner for each of those.
std::map<std::string, std::shared_ptr<const Learner>> network_learners();

}  // namespace architope
