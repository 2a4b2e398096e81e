#include "learn/trainer.h"

#include "base/random.h"
#include "base/threads.h"
#include "features/transforms.h"

namespace architope {
namespace {

double rate_at(const Training& training, std::int64_t step, std::int64_t steps) {
  if (training.schedule == Training::Schedule::constant) return training.rate;
  const double progress = (static_cast<double>(step) + 0.5) / static_cast<double>(steps);
  return training.rate * std::min(progress / 0.05, (1 - progress) / 0.95);
}

kernels::AdamStep adam_at(const Training& training, std::int64_t step, std::int64_t steps) {
  const double rate = rate_at(training, step, steps), t = static_cast<double>(step + 1);
  const double correction =
      std::sqrt(1 - std::pow(training.beta2, t)) / (1 - std::pow(training.beta1, t));
  return {static_cast<float>(training.beta1), static_cast<float>(training.beta2),
          static_cast<float>(rate * correction),
          static_cast<float>(1 - rate * training.weight_decay)};
}

}  // namespace

Samples::Samples(const Dataset& data, const Rows& rows, ModulePtr features, ModulePtr unscaler,
                 ModulePtr path, std::size_t cache_bytes)
    : data_(data),
      rows_(rows),
      features_(std::move(features)),
      unscaler_(std::move(unscaler)),
      path_(std::move(path)) {
  inputs_ = static_cast<int>(expand(Rows{0}).x.size(1));
  if (rows.size() * inputs_ * sizeof(float) <= cache_bytes) cache_ = expand(all_rows(size()));
}

Samples::Chunk Samples::expand(std::span<const std::int32_t> positions) const {
  Chunk chunk;
  Rows rows;
  rows.reserve(positions.size());
  for (const auto position : positions) {
    rows.push_back(rows_[position]);
    if (!data_.weights.empty()) chunk.weights.push_back(data_.weights[rows.back()]);
  }
  chunk.x = forward_rows(*features_, data_.x, rows).contiguous();
  chunk.y = scale_targets(*unscaler_, take_rows(data_.y, rows)).contiguous();
  if (path_) chunk.y -= forward_rows(*path_, data_.x, rows);
  return chunk;
}

void train_epochs(Engine& engine, const Samples& samples, const Training& training,
                  std::uint64_t seed, int first, int last) {
  const std::int64_t size = samples.size(), batch = training.batch;
  const std::int64_t steps_per_epoch = (size + batch - 1) / batch;
  const std::int64_t chunk_rows = std::max<std::int64_t>(1, 1024 / batch) * batch;
  const Rows in_order = all_rows(chunk_rows);
  for (int epoch = first; epoch < last; ++epoch) {
    Rows order = all_rows(size);
    Random(derive_seed(seed, epoch)).shuffle(order);
    std::int64_t step = epoch * steps_per_epoch;
    const auto run = [&](const Samples::Chunk& chunk, std::span<const std::int32_t> rows) {
      const float *x = chunk.x.data_ptr<float>(), *y = chunk.y.data_ptr<float>();
      const float* weights = chunk.weights.empty() ? nullptr : chunk.weights.data();
      for (std::int64_t at = 0; at < std::ssize(rows); at += batch, ++step) {
        if (step % 64 == 0) check_cancelled();
        engine.step({x, y, weights, rows.subspan(at, std::min(batch, std::ssize(rows) - at)),
                     derive_seed(~seed, step)},
                    adam_at(training, step, steps_per_epoch * training.epochs));
      }
    };
    if (samples.cached() != nullptr) {
      run(*samples.cached(), order);
      continue;
    }
    for (std::int64_t at = 0; at < size; at += chunk_rows) {
      const std::int64_t count = std::min(chunk_rows, size - at);
      run(samples.expand(std::span(order).subspan(at, count)), std::span(in_order).first(count));
    }
  }
}

}  // namespace architope
