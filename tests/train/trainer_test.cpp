#include "train/trainer.h"

#include "support/support.h"
#include "support/wave.h"
#include "train/objective.h"

namespace architope::test {
namespace {

struct Lesson {
  explicit Lesson(std::size_t cache_bytes = 1 << 24)
      : samples(data, rows, fit_features({.bins = 16}, data, rows, *unscaler, 1), unscaler,
                cache_bytes) {}

  /// All parameters after the last of `stops`, with a new engine from each stop to the next.
  [[nodiscard]] Tensor weights(const std::vector<int>& stops, EngineKind kind = EngineKind::fused,
                               std::uint64_t seed = 4) const {
    const auto network = std::make_shared<Dense>(
        DenseOptions{{samples.inputs(), 40, 33, 1}, Activation::relu, 0.05, 0.1});
    EngineSetup setup{network, training.loss, samples.inputs(), 1};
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
  const Lesson lesson;
  for (const EngineKind kind : {EngineKind::fused, EngineKind::libtorch}) {
    const Tensor straight = lesson.weights({4}, kind);
    EXPECT_EQ(gap(lesson.weights({1, 3, 4}, kind), straight), 0);
    EXPECT_GT(gap(lesson.weights({4}, kind, 5), straight), 1e-3);
  }
}

TEST(Trainer, FeaturesExpandedInChunksTrainAsCachedOnesDo) {
  const Lesson cached, chunked(0);
  ASSERT_NE(cached.samples.cached(), nullptr);
  ASSERT_EQ(chunked.samples.cached(), nullptr);
  EXPECT_EQ(gap(chunked.weights({4}), cached.weights({4})), 0);
}

TEST(Trainer, EachEpochVisitsEveryRowOnceInANewOrder) {
  const Lesson lesson;
  Listener first, second;
  train_epochs(first, lesson.samples, lesson.training, 1, 0, 1);
  train_epochs(second, lesson.samples, lesson.training, 1, 1, 2);
  EXPECT_NE(first.rows, second.rows);
  std::ranges::sort(first.rows);
  EXPECT_EQ(first.rows, all_rows(2345));
}

TEST(Trainer, LinearScheduleRisesForATwentiethAndFallsToZero) {
  const Lesson lesson;
  Training training = lesson.training;
  training.weight_decay = 1 / training.rate;  // So that 1 - shrink is the share of the full rate.
  training.epochs = 10;
  Listener listener;
  train_epochs(listener, lesson.samples, training, 1, 0, 10);
  const auto& shrinks = listener.shrinks;
  ASSERT_EQ(shrinks.size(), 240);
  EXPECT_EQ(std::ranges::min_element(shrinks) - shrinks.begin(), 12);
  EXPECT_NEAR(shrinks[0], 1, 0.05);
  EXPECT_NEAR(shrinks[12], 0, 0.01);
  EXPECT_NEAR(shrinks[126], 0.5, 0.01);
  EXPECT_NEAR(shrinks.back(), 1, 0.01);
}

TEST(Objective, IsTheWeightedLossInTheTargetsUnits) {
  const Dataset data{{}, at::zeros({2, 1}), to_tensor<double>({10, 20}).view({2, 1}), {0.5F, 1.5F}};
  const Rows rows = all_rows(2);
  const auto mean = [&](const std::string& loss, double first = 12) {
    const Tensor predicted = to_tensor<double>({first, 10}).view({2, 1});
    return Objective(parse_loss(loss), data, rows).mean(predicted, rows);
  };
  EXPECT_DOUBLE_EQ(mean("mae"), (0.5 * 2 + 1.5 * 10) / 2);
  EXPECT_DOUBLE_EQ(mean("mse"), (0.5 * 4 + 1.5 * 100) / 2);
  EXPECT_DOUBLE_EQ(mean("quantile:0.75"), (0.5 * 0.5 + 1.5 * 7.5) / 2);
  EXPECT_DOUBLE_EQ(mean("huber:1"), (0.5 * 0.4 + 1.5 * 7.5) / 2);  // The deviation is 5.
  EXPECT_EQ(mean("mae", NAN), INFINITY);
}

TEST(Objective, UnknownLossIsRefusedWithTheChoices) {
  for (const char* text : {"l1", "quantile", "quantile:1", "huber:-1", "huber:1x"}) {
    EXPECT_THAT(refusal<UsageError>([&] { parse_loss(text); }), HasSubstr("quantile:Q"));
  }
}

}  // namespace
}  // namespace architope::test
