#include "nn/tensors.h"

#include "base/random.h"
#include "base/threads.h"
#include "kernels/gram.h"

namespace architope {
namespace {

Tensor forward_in_blocks(Module& module, std::int64_t rows, int threads,
                         const std::function<Tensor(std::int64_t, std::int64_t)>& block_of) {
  // Expanded features of this many rows fit the second-level cache.
  constexpr std::int64_t kBlock = 1024;
  const auto run = [&](std::int64_t first) {
    check_cancelled();
    const at::NoGradGuard no_gradient;
    return module.forward(block_of(first, std::min(kBlock, rows - first)));
  };
  Tensor head = run(0);
  if (rows <= kBlock) return head;
  auto sizes = head.sizes().vec();
  sizes[0] = rows;
  Tensor out = head.new_empty(sizes);
  parallel_for((rows + kBlock - 1) / kBlock, threads, [&](std::size_t block) {
    const Tensor piece = block == 0 ? head : run(block * kBlock);
    out.narrow(0, block * kBlock, piece.size(0)).copy_(piece);
  });
  return out;
}

}  // namespace

Tensor gram_of(const Tensor& x) {
  Tensor gram = at::empty({x.size(1), x.size(1)}, at::kDouble);
  kernels::gram(x.contiguous().const_data_ptr<double>(), x.size(0), x.size(1),
                gram.data_ptr<double>());
  return gram;
}

Tensor factor_with_ridge(const Tensor& gram, double ridge) {
  const Tensor sum = gram.clone();
  sum.diagonal().add_(ridge);
  return std::get<0>(at::linalg_cholesky_ex(sum));
}

Tensor solve_with_ridge(const Tensor& gram, double ridge, const Tensor& right) {
  return at::cholesky_solve(right.unsqueeze(1), factor_with_ridge(gram, ridge)).squeeze(1);
}

Tensor uniform(at::IntArrayRef sizes, double bound, std::uint64_t seed) {
  Tensor values = at::empty(sizes, at::kFloat);
  Random random(seed);
  for (float& value : std::span(values.data_ptr<float>(), values.numel())) {
    value = static_cast<float>(random.uniform(-bound, bound));
  }
  return values;
}

Tensor forward_rows(Module& module, const Tensor& x, int threads) {
  return forward_in_blocks(module, x.size(0), threads,
                           [&](auto first, auto count) { return x.narrow(0, first, count); });
}

Tensor forward_rows(Module& module, const Tensor& x, const Rows& rows, int threads) {
  return forward_in_blocks(module, std::ssize(rows), threads, [&](auto first, auto count) {
    return take_rows(x, std::span(rows).subspan(first, count));
  });
}

std::uint64_t hash_row(const Tensor& matrix, std::int64_t row, std::uint64_t seed) {
  const double* first = matrix.const_data_ptr<double>() + row * matrix.stride(0);
  return hash_bytes({reinterpret_cast<const char*>(first), matrix.size(1) * sizeof(double)}, seed);
}

std::uint64_t hash_values(const Tensor& tensor, std::uint64_t seed) {
  const Tensor dense = tensor.contiguous();
  return hash_bytes({static_cast<const char*>(dense.const_data_ptr()), dense.nbytes()}, seed);
}

}  // namespace architope
