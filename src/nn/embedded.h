#pragma once

#include "architope/module.h"
#include "kernels/embedding.h"

namespace architope {

/// A network whose last inputs are positions in a table of learned vectors.
class Embedded : public Module {
 public:
  /// `network` takes the vectors, and then the plain inputs. With no `table`, it starts at 0.
  Embedded(const kernels::Embedding& embedding, ModulePtr network, const Tensor& table = {});
  explicit Embedded(State state);

  Tensor forward(const Tensor& x) override;

  [[nodiscard]] const kernels::Embedding& embedding() const { return embedding_; }
  [[nodiscard]] const ModulePtr& network() const { return members()[0]; }
  /// float32 [the embedding's rows, its size]
  [[nodiscard]] const Tensor& table() const { return tensor("table"); }

 private:
  [[nodiscard]] Tensor vectors(const Tensor& positions) const;

  kernels::Embedding embedding_;
};

/// `network` alone if there is nothing to embed.
ModulePtr with_embedding(const kernels::Embedding& embedding, ModulePtr network,
                         const Tensor& table = {});

}  // namespace architope
