#pragma once

#include "nn/tensors.h"

// Hashes of a model's training rows. They let `refit` judge the old model on rows that are new to
// it.
namespace architope {

/// One for each of `rows`, from its inputs `x`, as from `encode`, and its targets `y`.
std::vector<std::int32_t> row_fingerprints(const Tensor& x, const Tensor& y, const Rows& rows);

/// int32, rising: `prints` and those in `earlier`, or the lowest of them if there are very many.
Tensor fingerprints_of(std::vector<std::int32_t> prints, const Tensor& earlier = {});

/// False also where so many were stored that this one may have been left out.
bool never_seen(const Tensor& fingerprints, std::int32_t print);

}  // namespace architope
