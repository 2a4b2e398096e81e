#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "architope/module.h"
#include "architope/training.h"

namespace architope {

struct DenseOptions {
  enum class Start {
    paper,   ///< Hidden weights in U(-0.05, 0.05), output weights Glorot-uniform, biases 0.
    scaled,  ///< Weights and hidden biases in U(-1, 1) / sqrt(fan-in).
  };
  std::vector<int> widths;  ///< Inputs, each hidden layer, outputs.
  Activation activation = Activation::sigmoid;
  double input_dropout = 0, dropout = 0;
  Start start = Start::scaled;
  std::uint64_t seed = 0;
};

/// A fully connected network. Where no gradient is asked for, it runs on the fused kernels.
class Dense : public Module {
 public:
  explicit Dense(const DenseOptions& options);
  /// `arrays` has two a layer: weights [in, out], then biases [out].
  Dense(const std::vector<Tensor>& arrays, Activation activation);
  explicit Dense(State state);

  Tensor forward(const Tensor& x) override;

  [[nodiscard]] const DenseOptions& options() const { return options_; }
  [[nodiscard]] const std::vector<Tensor>& arrays() const { return arrays_; }
  /// Fixes the dropout masks of the next call in training mode.
  void seed_dropout(std::uint64_t seed) { options_.seed = seed; }

 private:
  DenseOptions options_;
  std::vector<Tensor> arrays_;
};

/// Conv^s: each layer is a full convolution with one filter of s + 1 taps, a bias per position and
/// ReLU; one affine map follows.
ModulePtr sparse_convolution(int inputs, int outputs, int s, int depth, std::uint64_t seed);

/// Each stage feeds the next.
ModulePtr chain(std::vector<ModulePtr> stages);
/// The members' outputs, side by side.
ModulePtr concatenate(std::vector<ModulePtr> members);
/// The weighted sum of the members' outputs. Members of weight 0 are left out.
ModulePtr blend(const std::vector<ModulePtr>& members, std::span<const double> weights);
/// The same float64 `values` for every row.
ModulePtr constant(const std::vector<double>& values);

/// Sends rows to parts. `forward` gives int64 [rows]: the index of each row's part, or -1 for none.
/// The settings hold "names" and, optionally, "rules" in words.
class Partition : public Module {
 public:
  Partition(std::string kind, State state);
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] int size() const { return static_cast<int>(names_.size()); }
  [[nodiscard]] std::string rule(int part) const;

 private:
  std::vector<std::string> names_;
};
using PartitionPtr = std::shared_ptr<Partition>;

/// f(x) = sum_i beta_i 1[x in K_i] f_i(x) + beta_0 1[x in no K_i] f_0(x), with each row passed
/// through its own sub-network only.
class ArchitopeModule : public Module {
 public:
  /// `parts` has one module for each part; a null one leaves that part's rows to f_0.
  ArchitopeModule(PartitionPtr partition, ModulePtr fallback, const std::vector<ModulePtr>& parts);
  explicit ArchitopeModule(State state);

  Tensor forward(const Tensor& x) override;
  /// As `forward`, for rows whose parts are known already.
  Tensor dispatch(const Tensor& x, const Tensor& part);

  [[nodiscard]] const PartitionPtr& partition() const { return partition_; }
  [[nodiscard]] const ModulePtr& fallback() const { return members()[1]; }
  [[nodiscard]] std::vector<ModulePtr> parts() const;
  /// beta_0 to beta_n.
  [[nodiscard]] const Tensor& betas() const { return tensor("betas"); }

 private:
  PartitionPtr partition_;
  std::vector<int> owners_;  ///< The part that each of members()[2..] serves.
  Tensor slots_;             ///< By part + 1: the index in members(), less 1, that serves it.
};

}  // namespace architope
