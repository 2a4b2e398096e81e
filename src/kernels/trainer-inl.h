// One step of training: gather, forward, loss and backward block by block, then Adam.
#if defined(ARCHITOPE_TRAINER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef ARCHITOPE_TRAINER_INL_H
#undef ARCHITOPE_TRAINER_INL_H
#else
#define ARCHITOPE_TRAINER_INL_H
#endif

#include <hwy/cache_control.h>

#include <array>

#include "kernels/elementwise-inl.h"
#include "kernels/embedding-inl.h"
#include "kernels/forward-inl.h"
#include "kernels/shallow-inl.h"

HWY_BEFORE_NAMESPACE();
namespace architope::kernels::HWY_NAMESPACE {

class Trainer final : public DenseTrainer {
 public:
  Trainer(const DenseShape& shape, const Loss& loss, Precision precision)
      : shape_(shape),
        loss_(loss),
        last_(shape.widths.size() - 2),
        block_(block_rows(shape)),
        embedded_(shape.embedding.width()),
        table_(shape.embedding) {
    const bool keeps_slopes = shape.activation == Activation::silu ||
                              (shape.dropout > 0 && shape.activation != Activation::relu);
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
      if (l > 0 && keeps_slopes) layer.slopes = {block_, layer.in};
      layer.learned = l > 0 ? layer.in : embedded_;
      if (layer.learned > 0 && l < last_) layer.transposed = {round_up(layer.out, 4), layer.in};
      if (layer.learned > 0 && (l == 0 || l < last_ || layer.out > 1))
        layer.upstream = {block_, layer.in};
      layer.pairs = kHasPairs && precision == Precision::automatic && l < last_ &&
                    std::min(layer.in, layer.out) >= kNarrowestPaired;
      if (!layer.pairs) continue;
      layer.weight_pairs = {layer.in, layer.out};
      layer.input_pairs = {block_, layer.in};
      layer.down_pairs = {block_, layer.out};
    }
    by_unit_ = {round_up(std::ranges::max(shape.widths), 4), block_};
    if (last_ > 0 && shape.widths.back() == 1 && shape.dropout == 0) lanes_ = {block_, kLanes};
    if (lanes_.data != nullptr && last_ == 1 && !keeps_slopes && embedded_ == 0 &&
        shape.widths[0] <= kMostShallowInputs) {
      scaled_ = {block_ + 1, kLanes};
      if (kHasPairs && precision == Precision::automatic) scaled_pairs_ = {block_, kLanes};
    }
    outputs_.resize(block_ * shape.widths.back());
    targets_.resize(block_ * loss.targets);
  }

  void load(Buffer buffer, DenseArrays from) override {
    visit(buffer, from, [](float& own, const float& theirs) { own = theirs; });
  }

  void store(Buffer buffer, DenseArrays to) override {
    visit(buffer, to, [](const float& own, float& theirs) { theirs = own; });
  }

  void clamp(DenseArrays low, DenseArrays high) override {
    visit_layers(Buffer::parameters, low,
                 [](float& own, float least) { own = std::max(own, least); });
    visit_layers(Buffer::parameters, high,
                 [](float& own, float most) { own = std::min(own, most); });
  }

  void step(const Batch& batch, const AdamStep& adam) override {
    [[maybe_unused]] const FlushDenormals flush;
    for (Layer& layer : layers_) {
      std::fill_n(layer.bias[kGradient].data, layer.out, 0.0F);
      layer.weight_factor = layer.weight_pairs.of(layer.weights[kValue], layer.in, layer.out);
      if (layer.transposed.data != nullptr) {
        transpose(layer.weight_factor.along, layer.learned, layer.words(layer.out),
                  layer.transposed);
      }
    }
    const Matrix output_gradient = layers_[last_].weights[kGradient];
    std::fill_n(output_gradient.data, layers_[last_].out * output_gradient.stride, 0.0F);

    const int size = static_cast<int>(batch.rows.size());
    for (int first = 0; first < size; first += block_) {
      const int rows = std::min(block_, size - first);
      gather(batch, first, rows);
      forward_block(batch.dropout_seed, first, rows);
      differentiate_loss(batch, first, rows);
      scaled_.data != nullptr ? backward_shallow(first == 0, rows)
                              : backward_block(first == 0, rows);
      if (embedded_ > 0) backward_embedding(batch, first, rows);
    }
    update(adam);
    table_.update(adam);
  }

 private:
  static constexpr int kValue = 0, kGradient = 1;
  /// Below this, rounding costs what the products gain, and few inputs need all their digits.
  static constexpr int kNarrowestPaired = 32;

  /// Hidden weights are [in, out] and output weights [out, in]: vectors run along hidden units.
  struct Layer {
    int in = 0, out = 0, rows = 0, columns = 0;
    int learned = 0;  ///< How many of its first inputs need their derivatives.
    std::array<OwnedMatrix, 4> weights, bias;  ///< By `Buffer`.
    OwnedMatrix transposed, flipped_gradient;  ///< [out, in]
    bool flipping = false;  ///< Whether this step's gradient is summed in `flipped_gradient`.
    OwnedMatrix input, slopes, upstream;  ///< [block, in]
    bool pairs = false;                   ///< Whether its three products are in bf16.
    Pairs weight_pairs, input_pairs, down_pairs;
    Factor weight_factor, input_factor;

    [[nodiscard]] int words(int depth) const { return pairs ? (depth + 1) / 2 : depth; }
  };

  template <class Copy>
  void visit_layers(Buffer buffer, DenseArrays arrays, Copy copy) {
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

  template <class Copy>
  void visit(Buffer buffer, DenseArrays arrays, Copy copy) {
    visit_layers(buffer, arrays, copy);
    const int size = shape_.embedding.size;
    for (std::ptrdiff_t r = 0; r < shape_.embedding.rows(); ++r) {
      for (int j = 0; j < size; ++j)
        copy(table_.at(r, static_cast<int>(buffer))[j], arrays.back()[r * size + j]);
    }
  }

  [[nodiscard]] int plain() const { return layers_[0].in - embedded_; }
  [[nodiscard]] std::ptrdiff_t row_width() const { return plain() + shape_.embedding.columns(); }

  void gather(const Batch& batch, int first, int rows) {
    const std::ptrdiff_t inputs = row_width(), targets = loss_.targets;
    const float *x = batch.x, *y = batch.y;
    const auto order = batch.rows.subspan(first);
    const Matrix to = layers_[0].input;
    // Short rows overlap their own cache misses.
    for (int r = 0; r < rows; ++r) {
      if (inputs > 32 && r + 8 < order.size()) {
        const float* ahead = x + order[r + 8] * inputs;
        for (int j = 0; j < inputs + 15; j += 16) hwy::Prefetch(ahead + j);
      }
      const float* row = x + order[r] * inputs;
      embedded_ > 0 ? table_.read(row, plain(), to.row(r)) : copy_row(row, inputs, to.row(r));
    }
    for (int k = 0; k < targets; ++k) {
      for (int r = 0; r < rows; ++r) targets_[r * targets + k] = y[order[r] * targets + k];
    }
  }

  void forward_block(std::uint64_t seed, int first, int rows) {
    if (shape_.input_dropout > 0) {
      drop(seed, 0, first, rows, layers_[0].in, shape_.input_dropout, layers_[0].input);
    }
    const Layer& output = layers_[last_];
    for (int l = 0; l < last_; ++l) {
      Layer &layer = layers_[l], &next = layers_[l + 1];
      layer.input_factor = layer.input_pairs.of(layer.input, rows, layer.in);
      hidden_layer(
          shape_.activation,
          {layer.input_factor.along,
           layer.weight_factor.down,
           {layer.bias[kValue].data, 0},
           next.input,
           rows,
           layer.words(layer.in),
           layer.out,
           layer.pairs},
          {next.slopes, output.weights[kValue].data, l + 1 == last_ ? lanes_.data : nullptr});
      if (shape_.dropout == 0) continue;
      if (next.slopes.data != nullptr) {
        keep_slopes(shape_.activation, next.input, rows, layer.out, next.slopes);
        drop(seed, l + 1, first, rows, layer.out, shape_.dropout, next.slopes);
      }
      drop(seed, l + 1, first, rows, layer.out, shape_.dropout, next.input);
    }
    const float* bias = output.bias[kValue].data;
    if (lanes_.data != nullptr) return add_lanes(lanes_.data, *bias, rows, outputs_.data());
    multiply_narrow(output.input, output.weights[kValue], bias, rows, output.in, output.out,
                    outputs_.data());
  }

  void differentiate_loss(const Batch& batch, int first, int rows) {
    const int outputs = layers_[last_].out;
    loss_.slopes(targets_.data(), rows, outputs_.data());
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
    const Matrix gradient = output.weights[kGradient];
    if (last_ == 0 || output.out > 1) {
      multiply({{outputs_.data(), 1},
                output.input,
                gradient,
                gradient,
                output.out,
                rows,
                output.in,
                false,
                output.out});
    }
    if (output.upstream.data != nullptr) {
      multiply({{outputs_.data(), output.out},
                output.weights[kValue],
                {},
                output.upstream,
                rows,
                output.out,
                output.in});
    }
    for (int l = last_ - 1; l >= 0; --l) {
      Layer &layer = layers_[l], &next = layers_[l + 1];
      backward(
          shape_.activation,
          {next.input, next.slopes, next.upstream, outputs_.data(), output.weights[kValue].data,
           gradient.data, layer.bias[kGradient].data, rows, layer.out, 1 / (1 - shape_.dropout)});
      const Factor down = layer.down_pairs.of(next.input, rows, layer.out);
      add_weight_gradient(layer, down.down, first_block, layer.words(rows));
      if (layer.learned > 0) {
        multiply_cheapest({down.along,
                           layer.transposed,
                           {},
                           layer.upstream,
                           rows,
                           layer.words(layer.out),
                           layer.learned,
                           layer.pairs});
      }
    }
  }

  void backward_embedding(const Batch& batch, int first, int rows) {
    const Matrix slopes = layers_[0].upstream;
    if (shape_.input_dropout > 0) {
      drop(batch.dropout_seed, 0, first, rows, layers_[0].in, shape_.input_dropout, slopes);
    }
    for (int r = 0; r < rows; ++r) {
      table_.add_gradient(batch.x + batch.rows[first + r] * row_width() + plain(), slopes.row(r));
    }
  }

  void backward_shallow(bool first_block, int rows) {
    const Layer &layer = layers_[0], &output = layers_[1];
    const Matrix input = layer.input, scaled = scaled_, gradient = layer.weights[kGradient];
    const float* slopes = outputs_.data();
    for (int r = 0; r < rows; ++r) {
      const Vec row = hn::InsertLane(hn::Slide1Up(d, hn::Load(d, input.row(r))), 0, 1.0F);
      hn::Store(hn::Mul(row, hn::Set(d, slopes[r])), d, scaled.row(r));
    }
    *scaled.row(rows) = 0;
    const Matrix factor = scaled_pairs_.of(scaled, rows, kLanes).down;
    shallow_backward(shape_.activation, {output.input, scaled, factor, output.weights[kValue].data,
                                         first_block ? Matrix{} : gradient, gradient,
                                         layer.bias[kGradient].data, output.weights[kGradient].data,
                                         rows, layer.in, layer.out, factor.data != scaled.data});
  }

  /// input^T down, skipping the zeros of whichever factor has enough of them.
  void add_weight_gradient(Layer& layer, Matrix down, bool first_block, int depth) {
    const Matrix own = layer.weights[kGradient], flipped = layer.flipped_gradient;
    const Matrix input = layer.input_factor.down;
    const bool skip_input = pays_to_skip(input, depth, layer.in, layer.out);
    if (first_block) layer.flipping = !skip_input && pays_to_skip(down, depth, layer.out, layer.in);
    const Matrix start = first_block ? Matrix{} : layer.flipping ? flipped : own;
    if (layer.flipping) {
      transpose(down, depth, layer.out, by_unit_);
      multiply_skipping({by_unit_, input, start, flipped, layer.out, depth, layer.in, layer.pairs});
    } else if (skip_input) {
      transpose(input, depth, layer.in, by_unit_);
      multiply_skipping({by_unit_, down, start, own, layer.in, depth, layer.out, layer.pairs});
    } else {
      multiply({{input.data, 1},
                down,
                start,
                own,
                layer.in,
                depth,
                layer.out,
                layer.pairs,
                input.stride});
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
  int last_, block_, embedded_;
  TableTrainer table_;
  std::vector<Layer> layers_;
  OwnedMatrix by_unit_;  ///< [units, block]
  OwnedMatrix lanes_;    ///< See `Extras`; null where the output layer has a pass of its own.
  OwnedMatrix scaled_;   ///< See `Shallow`; null in a network of another kind.
  Pairs scaled_pairs_;
  std::vector<float> outputs_, targets_;
};

}  // namespace architope::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
