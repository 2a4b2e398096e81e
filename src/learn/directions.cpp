#include "learn/directions.h"

namespace architope {

std::vector<int> feature_directions(Module& features, const Dataset& data) {
  constexpr double kFar = 1e30;
  const Tensor row = data.x.slice(0, 0, 1);
  Tensor directions = at::zeros_like(forward_rows(features, row)[0]);
  for (int j = 0; j < data.inputs.size(); ++j) {
    const int direction = data.inputs[j].direction;
    if (direction == 0) continue;
    const Tensor ends = row.repeat({2, 1});
    ends.select(1, j).copy_(to_tensor<double>({-kFar, kFar}));
    const Tensor values = forward_rows(features, ends);
    directions += (values[1] - values[0]).sign() * direction;
  }
  return to_vector<int>(directions);
}

Limits limits_for(const Dense& network, std::vector<int> directions) {
  const auto free = std::ranges::count(directions, 0);
  if (free == std::ssize(directions)) return {};
  const std::vector<Tensor>& arrays = network.arrays();
  Limits limits;
  for (std::size_t l = 0; l < arrays.size(); l += 2) {
    std::vector<int> next(arrays[l].size(1), 1);
    for (std::size_t unit = 0; unit < next.size() && l + 2 < arrays.size(); ++unit)
      next[unit] = std::array{1, -1, 0}[unit % (free > 0 ? 3 : 2)];
    const Tensor from = to_tensor(directions).unsqueeze(1), sign = from * to_tensor(next);
    const Tensor far = at::full(arrays[l].sizes(), INFINITY, at::kFloat),
                 any = at::full(arrays[l + 1].sizes(), INFINITY, at::kFloat);
    limits.low.insert(limits.low.end(), {at::where(from.ne(0) & sign.ge(0), 0.0, -far), -any});
    limits.high.insert(limits.high.end(), {at::where(from.ne(0) & sign.le(0), 0.0, far), any});
    directions = std::move(next);
  }
  return limits;
}

}  // namespace architope
