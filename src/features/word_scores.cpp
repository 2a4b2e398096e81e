#include "features/word_scores.h"

#include "base/threads.h"
#include "nn/tensors.h"

namespace architope {
namespace {

/// Four regressions are solved side by side.
using Four [[gnu::vector_size(16)]] = float;
constexpr int kLanes = 4, kMostSolverSteps = 40;

/// Rows of terms, each term worth its rarity, and each row of length 1.
struct TermRows {
  TermRows(const Words& words, const Column& column, const Rows& rows)
      : rarity(words.weights.size(0)) {
    std::vector<std::size_t> last(rarity.size());
    for (const int row : rows) {
      const auto own = words.terms_of(column.labels[static_cast<std::size_t>(column.values[row])]);
      for (const int term : own)
        rarity[term] +=
            static_cast<float>(std::exchange(last[term], starts.size()) != starts.size());
      terms.insert(terms.end(), own.begin(), own.end());
      starts.push_back(terms.size());
    }
    // It is rounded, so that the weights do not tell exactly how many rows have a word.
    for (float& count : rarity)
      count =
          count > 0 ? std::round(2 * std::log(static_cast<float>(rows.size()) / count)) / 2 + 1 : 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      double square = Words::kLeastSquare;
      for (const int term : of(i)) square += rarity[term] * rarity[term];
      scales.push_back(static_cast<float>(1 / std::sqrt(square)));
    }
  }
  [[nodiscard]] std::span<const int> of(std::size_t row) const {
    return std::span(terms).subspan(starts[row], starts[row + 1] - starts[row]);
  }
  /// `weights` are those of the terms, times their rarity.
  [[nodiscard]] Four score(std::size_t row, const std::vector<Four>& weights) const {
    Four sum{};
    for (const int term : of(row)) sum += weights[term];
    return sum * scales[row];
  }

  std::vector<int> terms;
  std::vector<std::size_t> starts = {0};
  std::vector<float> rarity, scales;
};

/// By conjugate gradients, on the rows outside `fold`. The weights come times the terms' rarity.
std::vector<Four> solve(const TermRows& x, const TextRows& taught, const std::vector<Four>& y,
                        int fold, Four penalty) {
  const std::size_t size = x.rarity.size();
  const auto gathered = [&](const auto& value_of) {
    std::vector<Four> sums(size);
    for (std::size_t row = 0; row < y.size(); ++row) {
      if (taught.folds[row] == fold) continue;
      const Four value =
          value_of(row) * (x.scales[row] * (taught.weights.empty() ? 1 : taught.weights[row]));
      for (const int term : x.of(row)) sums[term] += value;
    }
    for (std::size_t t = 0; t < size; ++t) sums[t] *= x.rarity[t];
    return sums;
  };
  const auto dot = [&](const std::vector<Four>& a, const std::vector<Four>& b) {
    Four sum = Four{} + 1e-20F;
    for (std::size_t t = 0; t < size; ++t) sum += a[t] * b[t];
    return sum;
  };
  std::vector<Four> left = gathered([&](std::size_t row) { return y[row]; }), direction = left,
                    weights(size), scaled(size);
  const Four first = dot(left, left);
  Four length = first;
  for (int step = 0; step < kMostSolverSteps && (length / first)[0] > 1e-5; ++step) {
    check_cancelled();
    for (std::size_t t = 0; t < size; ++t) scaled[t] = direction[t] * x.rarity[t];
    std::vector<Four> image = gathered([&](std::size_t row) { return x.score(row, scaled); });
    for (std::size_t t = 0; t < size; ++t) image[t] += penalty * direction[t];
    const Four reach = length / dot(direction, image);
    for (std::size_t t = 0; t < size; ++t) {
      weights[t] += reach * scaled[t];
      left[t] -= reach * image[t];
    }
    const Four before = std::exchange(length, dot(left, left));
    for (std::size_t t = 0; t < size; ++t) direction[t] = left[t] + length / before * direction[t];
  }
  return weights;
}

/// `values` has up to four columns.
std::vector<Four> in_lanes(const Tensor& values) {
  const Tensor padded = at::constant_pad_nd(values, {0, kLanes - values.size(1)});
  std::vector<Four> lanes(values.size(0));
  std::memcpy(lanes.data(), to_vector<float>(padded).data(), lanes.size() * sizeof(Four));
  return lanes;
}

Tensor from_lanes(std::vector<Four>& lanes) {
  return at::from_blob(lanes.data(), {std::ssize(lanes), kLanes}, at::kFloat).clone();
}

float best_penalty(const TermRows& x, const TextRows& taught) {
  constexpr Four kPenalties = {0.3F, 1.2F, 4, 15};
  const std::vector<Four> y = in_lanes(taught.targets.slice(1, 0, 1).expand({-1, kLanes}));
  const std::vector<Four> weights = solve(x, taught, y, 0, kPenalties);
  Four errors{};
  for (std::size_t row = 0; row < y.size(); ++row) {
    const Four miss = x.score(row, weights) - y[row];
    if (taught.folds[row] == 0) errors += miss * miss;
  }
  return kPenalties[std::ranges::min(indices(kLanes), {}, [&](int k) { return errors[k]; })];
}

}  // namespace

ScoredWords score_words(const Column& column, const TextRows& taught, int threads) {
  std::vector<std::int64_t> uses(column.labels.size());
  for (const int row : taught.rows) ++uses[static_cast<std::size_t>(column.values[row])];
  ScoredWords scored{shared_words(column.labels, uses)};
  const TermRows x(scored.words, column, taught.rows);
  const Four penalty = Four{} + best_penalty(x, taught);
  std::vector<Tensor> weights = {to_tensor(x.rarity).square().unsqueeze(1)}, held;
  for (const Tensor& some : taught.targets.split(kLanes, 1)) {
    const std::vector<Four> y = in_lanes(some);
    std::vector<Four> scores(y.size()), whole;
    // The last has no row of its own, and so trains on all.
    parallel_for(kTextFolds + 1, threads, [&](int fold) {
      const std::vector<Four> own = solve(x, taught, y, fold, penalty);
      if (fold == kTextFolds) whole = own;
      for (std::size_t row = 0; row < y.size(); ++row) {
        if (taught.folds[row] == fold) scores[row] = x.score(row, own);
      }
    });
    weights.push_back(from_lanes(whole).slice(1, 0, some.size(1)));
    held.push_back(from_lanes(scores).slice(1, 0, some.size(1)));
  }
  scored.words.weights = at::cat(weights, 1);
  scored.held = at::cat(held, 1).to(at::kDouble);
  return scored;
}

}  // namespace architope
