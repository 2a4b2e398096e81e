#pragma once

#include "features/recipe.h"
#include "learn/engine.h"

namespace architope {

/// How Adam trains one network. The defaults are the paper's.
struct Training {
  enum class Schedule {
    constant,
    linear,  ///< Rises over the first twentieth of the steps, then falls to 0.
  };
  double rate = 0.01;
  double beta1 = 0.9, beta2 = 0.999;
  double weight_decay = 0;  ///< Decoupled, as in AdamW; biases are exempt.
  int batch = 128;
  int epochs = 100;
  Schedule schedule = Schedule::constant;
};

/// The rows that one network learns from, as float32 features and scaled targets.
class Samples {
 public:
  struct Chunk {
    Tensor x, y;
    std::vector<float> weights;
  };

  /// Features are expanded once if they fit in `cache_bytes`, and otherwise anew for each chunk.
  /// What `path` predicts, if there is one, is taken off the scaled targets.
  Samples(const Dataset& data, const Rows& rows, ModulePtr features, ModulePtr unscaler,
          ModulePtr path = {}, std::size_t cache_bytes = 256 << 20);

  [[nodiscard]] std::int64_t size() const { return std::ssize(rows_); }
  [[nodiscard]] int inputs() const { return inputs_; }
  /// All of them, or null.
  [[nodiscard]] const Chunk* cached() const { return cache_.x.defined() ? &cache_ : nullptr; }
  [[nodiscard]] Chunk expand(std::span<const std::int32_t> positions) const;

 private:
  const Dataset& data_;
  const Rows& rows_;
  ModulePtr features_, unscaler_, path_;
  int inputs_ = 0;
  Chunk cache_;
};

/// Runs epochs `first` to `last` - 1 of `training`. The shuffles, masks and rates depend only on
/// the seed and the epoch, so a run that pauses ends as one that does not.
void train_epochs(Engine& engine, const Samples& samples, const Training& training,
                  std::uint64_t seed, int first, int last);

}  // namespace architope
