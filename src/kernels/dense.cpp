#include "kernels/dense.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/dense.cpp"
#include <hwy/foreach_target.h>

#include "kernels/trainer-inl.h"

HWY_BEFORE_NAMESPACE();
namespace architope::kernels::HWY_NAMESPACE {

DenseTrainer* new_trainer(const DenseShape& shape, const Loss& loss, Precision precision) {
  return new Trainer(shape, loss, precision);
}

void mask(std::uint64_t seed, int layer, int rows, int width, float rate, float* out) {
  const OwnedMatrix row(1, width);
  for (int r = 0; r < rows; ++r, out += width) {
    std::fill_n(row.data, width, 1.0F);
    drop(seed, layer, r, 1, width, rate, row);
    std::copy_n(row.data, width, out);
  }
}

void embed(const Embedding& embedding, const float* table, const float* x, std::int64_t rows,
           int plain, float* out) {
  for (std::int64_t r = 0; r < rows; ++r) {
    embed_row(embedding, table, embedding.size, x + r * (plain + embedding.columns()), plain,
              out + r * (plain + embedding.width()));
  }
}

const char* own_name() { return hwy::TargetName(HWY_TARGET); }

double spin(std::int64_t rounds) {
  constexpr int kChains = 12;
  volatile float opaque = 0.5F;
  const Vec factor = hn::Set(d, opaque);
  Vec sums[kChains];
  ARCHITOPE_EACH(i, kChains) sums[i] = hn::Set(d, opaque);
  for (std::int64_t round = 0; round < rounds; ++round) {
    ARCHITOPE_EACH(i, kChains) sums[i] = hn::MulAdd(sums[i], factor, factor);
  }
  ARCHITOPE_EACH(i, kChains) opaque = hn::GetLane(sums[i]);
  return 2.0 * kLanes * kChains * static_cast<double>(rounds);
}

}  // namespace architope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace architope::kernels {

HWY_EXPORT(new_trainer);
HWY_EXPORT(forward);
HWY_EXPORT(mask);
HWY_EXPORT(embed);
HWY_EXPORT(own_name);
HWY_EXPORT(spin);

std::unique_ptr<DenseTrainer> make_dense_trainer(const DenseShape& shape, const Loss& loss,
                                                 Precision precision) {
  return std::unique_ptr<DenseTrainer>(HWY_DYNAMIC_DISPATCH(new_trainer)(shape, loss, precision));
}

void dense_forward(const DenseShape& shape, DenseArrays parameters, const float* x,
                   std::int64_t rows, float* out) {
  HWY_DYNAMIC_DISPATCH(forward)(shape, parameters, x, rows, out);
}

void dropout_mask(std::uint64_t seed, int layer, int rows, int width, float rate, float* out) {
  HWY_DYNAMIC_DISPATCH(mask)(seed, layer, rows, width, rate, out);
}

void embed_rows(const Embedding& embedding, const float* table, const float* x, std::int64_t rows,
                int plain, float* out) {
  HWY_DYNAMIC_DISPATCH(embed)(embedding, table, x, rows, plain, out);
}

const char* target_name() { return HWY_DYNAMIC_DISPATCH(own_name)(); }

double spin_multiply_adds(std::int64_t rounds) { return HWY_DYNAMIC_DISPATCH(spin)(rounds); }

}  // namespace architope::kernels
#endif
