#include "ensemble/influence.h"

#include "base/random.h"

namespace architope {

std::vector<Influence> influences(Module& model, const Dataset& data, const Rows& rows) {
  Rows sample = sample_rows(rows, data.inputs.size() > 32 ? 96 : 256, 0);
  // Several targets may be in different units, but the scores of one are not.
  const auto scores = [&](const Tensor& x) {
    return forward_rows(model, x).slice(1, 0, data.y.size(1) > 1 ? 1 : INT64_MAX);
  };
  const Tensor x = take_rows(data.x, sample), before = scores(x);
  Random(0).shuffle(sample);
  const Tensor donors = take_rows(data.x, sample), changed = x.clone();
  std::vector<Influence> ranked;
  for (int j = 0; j < x.size(1); ++j) {
    changed.select(1, j).copy_(donors.select(1, j));
    const Tensor after = scores(changed);
    ranked.push_back({j, (after - before).abs().mean().item<double>()});
    changed.select(1, j).copy_(x.select(1, j));
  }
  std::ranges::stable_sort(ranked, std::greater(), &Influence::size);
  return ranked;
}

std::vector<Influence> among_first(std::vector<Influence> ranked, std::size_t columns) {
  std::erase_if(ranked, [&](const Influence& each) { return each.column >= columns; });
  return ranked;
}

}  // namespace architope
