// Reading an embedding's table, and training only the rows of it that a batch reads.
#if defined(ARCHITOPE_EMBEDDING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ARCHITOPE_EMBEDDING_INL_H
#undef ARCHITOPE_EMBEDDING_INL_H
#else
#define ARCHITOPE_EMBEDDING_INL_H
#endif

#include "kernels/elementwise-inl.h"
#include "kernels/embedding.h"

HWY_BEFORE_NAMESPACE();
namespace architope::kernels::HWY_NAMESPACE {

/// A row of the table, and the share that goes to the next one.
struct Place {
  std::ptrdiff_t row;
  float next;
};

HWY_INLINE Place place_of(const Embedding::Lookup& lookup, const float* positions) {
  // In this order, a position that is no number becomes 0.
  const float at = std::min(std::max(0.0F, positions[lookup.column] * lookup.scale),
                            static_cast<float>(lookup.rows - 1));
  const int row = std::min(static_cast<int>(at), lookup.rows - 2);
  return {lookup.offset + row, at - static_cast<float>(row)};
}

/// One row of `embed_rows`, from a table whose rows may be padded.
HWY_INLINE void embed_row(const Embedding& embedding, const float* table, std::ptrdiff_t stride,
                          const float* x, int plain, float* out) {
  const int size = embedding.size;
  const auto *first = embedding.lookups.data(), *end = first + embedding.lookups.size();
  for (int j = 0; j < size; j += kLanes) {
    for (const auto* lookup = first; lookup != end;) {
      const int column = lookup->column;
      Vec sum = hn::Zero(d);
      for (; lookup != end && lookup->column == column; ++lookup) {
        const auto [row, next] = place_of(*lookup, x + plain);
        const float* at = table + row * stride + j;
        sum = hn::MulAdd(hn::LoadN(d, at, size - j), hn::Set(d, lookup->gain * (1 - next)), sum);
        sum = hn::MulAdd(hn::LoadN(d, at + stride, size - j), hn::Set(d, lookup->gain * next), sum);
      }
      hn::StoreN(sum, d, out + column * size + j, size - j);
    }
  }
  std::copy_n(x, plain, out + embedding.width());
}

/// A table in training. Adam passes over the rows whose gradient is 0, moments and decay included.
class TableTrainer {
 public:
  explicit TableTrainer(const Embedding& embedding)
      : embedding_(embedding),
        padded_(round_up(embedding.size, kLanes)),
        table_(embedding.rows(), 4 * padded_),
        listed_(embedding.rows()) {
    touched_.reserve(embedding.rows());
  }

  /// A row's values, gradient and two moments lie side by side: `buffer` is 0 to 3.
  [[nodiscard]] float* at(std::ptrdiff_t row, int buffer) const {
    return table_.row(row) + buffer * padded_;
  }

  void read(const float* x, int plain, float* out) const {
    embed_row(embedding_, table_.data, table_.stride, x, plain, out);
  }

  /// `slopes` are the loss's by one row's vectors.
  void add_gradient(const float* positions, const float* slopes) {
    const int size = embedding_.size;
    for (const Embedding::Lookup& lookup : embedding_.lookups) {
      const auto add = [&](std::ptrdiff_t row, float share) ARCHITOPE_INLINE_BODY {
        if (std::exchange(listed_[row], 1) == 0) touched_.push_back(static_cast<int>(row));
        for (int j = 0; j < size; j += kLanes) {
          float* sum = at(row, 1) + j;
          const Vec slope = hn::LoadN(d, slopes + lookup.column * size + j, size - j);
          hn::Store(hn::MulAdd(slope, hn::Set(d, lookup.gain * share), hn::Load(d, sum)), d, sum);
        }
      };
      const auto [row, next] = place_of(lookup, positions);
      add(row, 1 - next);
      if (next > 0) add(row + 1, next);
    }
  }

  void update(const AdamStep& adam) {
    for (const int row : touched_) {
      listed_[row] = 0;
      float* gradient = at(row, 1);
      bool idle = true;
      for (int j = 0; j < padded_; j += kLanes) {
        idle &= hn::AllTrue(d, hn::Eq(hn::Load(d, gradient + j), hn::Zero(d)));
      }
      if (idle) continue;
      adam_update(adam, padded_, gradient, at(row, 2), at(row, 3), at(row, 0));
      for (int j = 0; j < padded_; j += kLanes) hn::Store(hn::Zero(d), d, gradient + j);
    }
    touched_.clear();
  }

 private:
  Embedding embedding_;
  int padded_;
  OwnedMatrix table_;
  std::vector<int> listed_, touched_;
};

}  // namespace architope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
