#include "kernels/dense.h"

#include <hwy/cache_control.h>

#include <array>
#include <cstring>
#include <numeric>

#include "kernels/loss.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/dense.cpp"
#include <hwy/foreach_target.h>

#include "kernels/elementwise-inl.h"
#include "kernels/sparse-inl.h"

HWY_BEFORE_NAMESPACE();
namespace architope::kernels::HWY_NAMESPACE {

/// Rows that go through all layers together, so that their activations stay in cache.
int block_rows(const DenseShape& shape) {
  const int floats = std::reduce(shape.widths.begin(), shape.widths.end());
  return std::clamp(64 * 1024 / floats / 12 * 12, 48, 264);
}

HWY_INLINE void copy_row(const float* from, int width, float* to) {
  int j = 0;
  for (; j + kLanes <= width; j += kLanes) hn::Store(hn::LoadU(d, from + j), d, to + j);
  if (j < width) hn::Store(hn::LoadN(d, from + j, width - j), d, to + j);
}

class Trainer final : public DenseTrainer {
 public:
  Trainer(const DenseShape& shape, const Loss& loss)
      : shape_(shape), loss_(loss), last_(shape.widths.size() - 2), block_(block_rows(shape)) {
    const bool keep_slopes = shape.activation == Activation::silu || shape.dropout > 0;
    layers_.resize(last_ + 1);
    for (int l = 0; l <= last_; ++l) {
      Layer& layer = layers_[l];
      layer.in = shape.widths[l];
      layer.out = shape.widths[l + 1];
      layer.rows = l == last_ ? layer.out : layer.in;
      layer.columns = l == last_ ? layer.in : layer.out;
      for (auto& weights : layer.weights) weights = {round_up(layer.rows, 4), layer.columns};
      for (auto& bias : layer.bias) bias = {1, layer.out};
      layer.input = {block_, layer.in};
      if (l < last_) layer.flipped_gradient = {round_up(layer.out, 4), layer.in};
      if (l > 0 && keep_slopes) layer.slopes = {block_, layer.in};
      if (l > 0 && l < last_) layer.transposed = {round_up(layer.out, 4), layer.in};
      if (l > 0 && (l < last_ || layer.out > 1)) layer.upstream = {block_, layer.in};
    }
    by_unit_ = {round_up(std::ranges::max(shape.widths), 4), block_};
    outputs_.resize(block_ * shape.widths.back());
    targets_.resize(outputs_.size());
  }

  void load(Buffer buffer, DenseArrays from) override {
    visit(buffer, from, [](float& own, const float& theirs) { own = theirs; });
  }

  void store(Buffer buffer, DenseArrays to) override {
    visit(buffer, to, [](const float& own, float& theirs) { theirs = own; });
  }

  void step(const Batch& batch, const AdamStep& adam) override {
    [[maybe_unused]] const FlushDenormals flush;
    for (Layer& layer : layers_) {
      std::fill_n(layer.bias[kGradient].data, layer.out, 0.0F);
      if (layer.transposed.data != nullptr) {
        transpose(layer.weights[kValue], layer.in, layer.out, layer.transposed);
      }
    }
    const Matrix output_gradient = layers_[last_].weights[kGradient];
    std::fill_n(output_gradient.data, layers_[last_].out * output_gradient.stride, 0.0F);

    const int size = static_cast<int>(batch.rows.size());
    for (int first = 0; first < size; first += block_) {
      const int rows = std::min(block_, size - first);
      forward_block(batch, first, rows);
      differentiate_loss(batch, first, rows);
      backward_block(first == 0, rows);
    }
    update(adam);
  }

 private:
  static constexpr int kValue = 0, kGradient = 1;

  /// Hidden weights are [in, out] and output weights [out, in]: vectors run along hidden units.
  struct Layer {
    int in = 0, out = 0, rows = 0, columns = 0;
    std::array<OwnedMatrix, 4> weights, bias;  ///< By `Buffer`.
    OwnedMatrix transposed, flipped_gradient;  ///< [out, in]
    bool flipping = false;  ///< Whether this step's gradient is summed in `flipped_gradient`.
    OwnedMatrix input, slopes, upstream;  ///< [block, in]
  };

  template <class Copy>
  void visit(Buffer buffer, DenseArrays arrays, Copy copy) {
    for (int l = 0; l <= last_; ++l) {
      const Layer& layer = layers_[l];
      const Matrix own = layer.weights[static_cast<int>(buffer)];
      for (int i = 0; i < layer.in; ++i) {
        float* theirs = arrays[2 * l] + static_cast<std::ptrdiff_t>(i) * layer.out;
        for (int o = 0; o < layer.out; ++o) {
          copy(l == last_ ? own.row(o)[i] : own.row(i)[o], theirs[o]);
        }
      }
      for (int o = 0; o < layer.out; ++o) {
        copy(layer.bias[static_cast<int>(buffer)].data[o], arrays[2 * l + 1][o]);
      }
    }
  }

  void forward_block(const Batch& batch, int first, int rows) {
    const std::ptrdiff_t inputs = layers_[0].in, outputs = layers_[last_].out;
    for (int r = 0; r < rows; ++r) {
      const std::int32_t row = batch.rows[first + r];
      const std::int32_t ahead = batch.rows[std::min<std::size_t>(first + r + 8, batch.rows.size() - 1)];
      for (int j = 0; j < inputs + 15; j += 16) hwy::Prefetch(batch.x + ahead * inputs + j);
      copy_row(batch.x + row * inputs, inputs, layers_[0].input.row(r));
      targets_[r * outputs] = batch.y[row * outputs];
      for (int k = 1; k < outputs; ++k) targets_[r * outputs + k] = batch.y[row * outputs + k];
    }
    if (shape_.input_dropout > 0) {
      drop(batch.dropout_seed, 0, first, rows, inputs, shape_.input_dropout, layers_[0].input);
    }
    for (int l = 0; l < last_; ++l) {
      const Layer &layer = layers_[l], &next = layers_[l + 1];
      multiply_cheapest({layer.input, layer.weights[kValue], {layer.bias[kValue].data, 0}, next.input,
                       rows, layer.in, layer.out});
      activate(shape_.activation, next.input, next.slopes, rows, layer.out);
      if (shape_.dropout > 0) {
        drop(batch.dropout_seed, l + 1, first, rows, layer.out, shape_.dropout, next.input);
        drop(batch.dropout_seed, l + 1, first, rows, layer.out, shape_.dropout, next.slopes);
      }
    }
    const Layer& output = layers_[last_];
    multiply_narrow(output.input, output.weights[kValue], output.bias[kValue].data, rows, output.in,
                    output.out, outputs_.data());
  }

  void differentiate_loss(const Batch& batch, int first, int rows) {
    const int outputs = layers_[last_].out;
    loss_slopes(loss_, targets_.data(), rows, outputs, outputs_.data());
    const float share = 1.0F / static_cast<float>(batch.rows.size());
    for (int k = 0; k < outputs; ++k) {
      float total = 0;
      for (int r = 0; r < rows; ++r) {
        float& slope = outputs_[r * outputs + k];
        slope *= batch.weights == nullptr ? share : share * batch.weights[batch.rows[first + r]];
        total += slope;
      }
      layers_[last_].bias[kGradient].data[k] += total;
    }
  }

  void backward_block(bool first_block, int rows) {
    const Layer& output = layers_[last_];
    const Matrix slopes{outputs_.data(), output.out}, gradient = output.weights[kGradient];
    if (last_ == 0 || output.out > 1) {
      multiply<true>({slopes, output.input, gradient, gradient, output.out, rows, output.in});
    }
    if (output.upstream.data != nullptr) {
      multiply<false>(
          {slopes, output.weights[kValue], {}, output.upstream, rows, output.out, output.in});
    }
    for (int l = last_ - 1; l >= 0; --l) {
      const Layer &layer = layers_[l], &next = layers_[l + 1];
      backward(shape_.activation,
               {next.input, next.slopes, next.upstream, outputs_.data(),
                output.weights[kValue].data, gradient.data, layer.bias[kGradient].data, rows,
                layer.out});
      add_weight_gradient(layers_[l], next.input, first_block, rows);
      if (l > 0) {
        multiply_cheapest(
            {next.input, layer.transposed, {}, layer.upstream, rows, layer.out, layer.in});
      }
    }
  }

  /// input^T down, skipping the zeros of whichever factor has enough of them.
  void add_weight_gradient(Layer& layer, Matrix down, bool first_block, int rows) {
    const Matrix own = layer.weights[kGradient], flipped = layer.flipped_gradient;
    const bool skip_input = pays_to_skip(layer.input, rows, layer.in, layer.out);
    if (first_block) layer.flipping = !skip_input && pays_to_skip(down, rows, layer.out, layer.in);
    const Matrix start = first_block ? Matrix{} : layer.flipping ? flipped : own;
    if (layer.flipping) {
      transpose(down, rows, layer.out, by_unit_);
      multiply_skipping({by_unit_, layer.input, start, flipped, layer.out, rows, layer.in});
    } else if (skip_input) {
      transpose(layer.input, rows, layer.in, by_unit_);
      multiply_skipping({by_unit_, down, start, own, layer.in, rows, layer.out});
    } else {
      multiply<true>({layer.input, down, start, own, layer.in, rows, layer.out});
    }
  }

  void update(const AdamStep& adam) {
    // Padding units are active (the sigmoid of 0 is 1/2); output weights of 0 keep them unheard.
    const Layer& output = layers_[last_];
    for (int k = 0; k < output.out; ++k) {
      float* row = output.weights[kGradient].row(k);
      std::fill(row + output.in, row + round_up(output.in, kLanes), 0.0F);
    }
    AdamStep undecayed = adam;
    undecayed.shrink = 1;
    for (const Layer& layer : layers_) {
      const auto &w = layer.weights, &b = layer.bias;
      if (layer.flipping) transpose(layer.flipped_gradient, layer.out, layer.in, w[kGradient]);
      for (int r = 0; r < layer.rows; ++r) {
        adam_update(adam, layer.columns, w[1].row(r), w[2].row(r), w[3].row(r), w[0].row(r));
      }
      adam_update(undecayed, layer.out, b[1].data, b[2].data, b[3].data, b[0].data);
    }
  }

  DenseShape shape_;
  Loss loss_;
  int last_, block_;
  std::vector<Layer> layers_;
  OwnedMatrix by_unit_;  ///< [units, block]
  std::vector<float> outputs_, targets_;
};

DenseTrainer* new_trainer(const DenseShape& shape, const Loss& loss) {
  return new Trainer(shape, loss);
}

/// `values` in place if its rows are whole vectors, and otherwise a padded copy in `spare`.
Matrix padded(float* values, int rows, int columns, std::vector<OwnedMatrix>& spare) {
  if (columns % kLanes == 0) return {values, columns};
  const Matrix copy = spare.emplace_back(rows, columns);
  for (int r = 0; r < rows; ++r) {
    copy_row(values + static_cast<std::ptrdiff_t>(r) * columns, columns, copy.row(r));
  }
  return copy;
}

void forward(const DenseShape& shape, DenseArrays parameters, const float* x, std::int64_t rows,
             float* out) {
  [[maybe_unused]] const FlushDenormals flush;
  const auto& widths = shape.widths;
  const int last = static_cast<int>(widths.size()) - 2, outputs = widths.back();
  const int block = std::min<std::int64_t>(block_rows(shape), rows);
  std::vector<OwnedMatrix> spare, inputs;
  std::vector<Product> products;
  for (int l = 0; l <= last; ++l) inputs.emplace_back(block, widths[l]);
  products.reserve(last);
  for (int l = 0; l < last; ++l) {
    products.push_back({inputs[l], padded(parameters[2 * l], widths[l], widths[l + 1], spare),
                        Matrix{padded(parameters[2 * l + 1], 1, widths[l + 1], spare).data, 0},
                        inputs[l + 1], 0, widths[l], widths[l + 1]});
  }
  const OwnedMatrix output_weights(outputs, widths[last]);
  for (int i = 0; i < widths[last]; ++i) {
    for (int k = 0; k < outputs; ++k) output_weights.row(k)[i] = parameters[2 * last][i * outputs + k];
  }
  for (std::int64_t first = 0; first < rows; first += block) {
    const int count = std::min<std::int64_t>(block, rows - first);
    for (int r = 0; r < count; ++r) copy_row(x + (first + r) * widths[0], widths[0], inputs[0].row(r));
    for (Product& product : products) {
      product.rows = count;
      multiply_cheapest(product);
      activate(shape.activation, product.c, {}, count, product.columns);
    }
    multiply_narrow(inputs[last], output_weights, parameters[2 * last + 1], count, widths[last],
                    outputs, out + first * outputs);
  }
}

void mask(std::uint64_t seed, int layer, int rows, int width, float rate, float* out) {
  const OwnedMatrix row(1, width);
  for (int r = 0; r < rows; ++r, out += width) {
    std::fill_n(row.data, width, 1.0F);
    drop(seed, layer, r, 1, width, rate, row);
    std::copy_n(row.data, width, out);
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
HWY_EXPORT(own_name);
HWY_EXPORT(spin);

std::unique_ptr<DenseTrainer> make_dense_trainer(const DenseShape& shape, const Loss& loss,
                                                 Precision /*precision*/) {
  return std::unique_ptr<DenseTrainer>(HWY_DYNAMIC_DISPATCH(new_trainer)(shape, loss));
}

void dense_forward(const DenseShape& shape, DenseArrays parameters, const float* x,
                   std::int64_t rows, float* out) {
  HWY_DYNAMIC_DISPATCH(forward)(shape, parameters, x, rows, out);
}

void dropout_mask(std::uint64_t seed, int layer, int rows, int width, float rate, float* out) {
  HWY_DYNAMIC_DISPATCH(mask)(seed, layer, rows, width, rate, out);
}

const char* target_name() { return HWY_DYNAMIC_DISPATCH(own_name)(); }

double spin_multiply_adds(std::int64_t rounds) { return HWY_DYNAMIC_DISPATCH(spin)(rounds); }

}  // namespace architope::kernels
#endif
