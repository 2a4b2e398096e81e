#include "learn/trainer.h"

#include "support/support.h"
#include "support/wave.h"

namespace architope::test {
namespace {

struct Course {
  explicit Course(std::size_t cache_bytes = 1 << 24)
      : samples(data, rows, fit_features({.bins = 16}, data, rows, 1).module, unscaler, nullptr,
                cache_bytes) {}

  /// All parameters after the last of `stops`, with a new engine from each stop to the next.
  [[nodiscard]] Tensor weights(const std::vector<int>& stops, EngineKind kind = EngineKind::fused,
                               std::uint64_t seed = 4) const {
    const auto network = std::make_shared<Dense>(
        DenseOptions{{samples.inputs(), 40, 33, 1}, Activation::relu, 0.05, 0.1});
    EngineSetup setup{network, make_task("mae"), samples.inputs(), 1};
    int epoch = 0;
    for (const int stop : stops) {
      const auto engine = make_engine({kind}, setup);
      train_epochs(*engine, samples, training, seed, std::exchange(epoch, stop), stop);
      setup.moments = engine->pause();
    }
    return at::flatten_dense_tensors(network->arrays());
  }

  static Dataset weighted(Dataset data) {
    data.weights = to_vector<float>(uniform({data.rows()}, 0.5, 6) + 1);
    return data;
  }

  Dataset data = weighted(wave_data(2600));
  Rows rows = sample_rows(all_rows(2600), 2345, 0);
  ModulePtr unscaler = fit_target_unscaler({}, data, rows);
  Samples samples;
  Training training{
      .weight_decay = 0.1, .batch = 100, .epochs = 4, .schedule = Training::Schedule::linear};
};

/// Notes what the trainer asks of an engine.
struct Listener : Engine {
  void step(const kernels::Batch& batch, const kernels::AdamStep& adam) override {
    rows.insert(rows.end(), batch.rows.begin(), batch.rows.end());
    shrinks.push_back(adam.shrink);
  }
  std::vector<Tensor> pause() override { return {}; }
  Rows rows;
  std::vector<float> shrinks;
};

TEST(Trainer, RunThatPausesEndsAsOneThatDoesNot) {
  const Course course;
  for (const EngineKind kind : {EngineKind::fused, EngineKind::libtorch}) {
    const Tensor straight = course.weights({4}, kind);
    EXPECT_EQ(gap(course.weights({1, 3, 4}, kind), straight), 0);
    EXPECT_GT(gap(course.weights({4}, kind, 5), straight), 1e-3);
  }
}

TEST(Trainer, FeaturesExpandedInChunksTrainAsCachedOnesDo) {
  const Course cached, chunked(0);
  ASSERT_NE(cached.samples.cached(), nullptr);
  ASSERT_EQ(chunked.samples.cached(), nullptr);
  EXPECT_EQ(gap(chunked.weights({4}), cached.weights({4})), 0);
}

TEST(Trainer, EachEpochVisitsEveryRowOnceInANewOrder) {
  const Course course;
  Listener first, second;
  train_epochs(first, course.samples, course.training, 1, 0, 1);
  train_epochs(second, course.samples, course.training, 1, 1, 2);
  EXPECT_NE(first.rows, second.rows);
  std::ranges::sort(first.rows);
  EXPECT_EQ(first.rows, all_rows(2345));
}

TEST(Trainer, LinearScheduleRisesForATwentiethAndFallsToZero) {
  const Course course;
  Training training = course.training;
  training.weight_decay = 1 / training.rate;  // So that 1 - shrink is the share of the full rate.
  training.epochs = 10;
  Listener listener;
  train_epochs(listener, course.samples, training, 1, 0, 10);
  const auto& shrinks = listener.shrinks;
  ASSERT_EQ(shrinks.size(), 240);
  EXPECT_EQ(std::ranges::min_element(shrinks) - shrinks.begin(), 12);
  EXPECT_NEAR(shrinks[0], 1, 0.05);
  EXPECT_NEAR(shrinks[12], 0, 0.01);
  EXPECT_NEAR(shrinks[126], 0.5, 0.01);
  EXPECT_NEAR(shrinks.back(), 1, 0.01);
}

}  // namespace
}  // namespace architope::test
