#include "discover/tree.h"

#include "discover/formula.h"

namespace architope {
namespace {

struct Leaf {
  Box box;
  Rows rows;
  Range below;  ///< The best cut, as its lower side.
  double gain = 0;
};

/// Cuts are ranked by Gini impurity, since the cost itself does not fall at a cut that leaves the
/// same side cheapest in both halves. `positions` index `rows` and the `stakes`.
Leaf make_leaf(Box box, Rows positions, const Dataset& data, const Rows& rows, const Stakes& stakes,
               const std::vector<int>& columns) {
  const auto [side, costs] = stakes.at(positions);
  box.part = std::to_string(costs.sum(0).argmin().item<int>());
  Leaf leaf{std::move(box), std::move(positions)};
  const auto size = std::ssize(leaf.rows);
  if (size < 2 * kPooledRows) return leaf;
  const Tensor votes = at::one_hot(side, costs.size(1)).to(at::kDouble);
  const Tensor counts = at::arange(1, size, at::kDouble), total = votes.sum(0);
  for (const int column : columns) {
    const auto [values, order] =
        take_rows(to_tensor(column_at(data.x, column, rows)), leaf.rows).sort(true, 0, false);
    const Tensor left = votes.index_select(0, order).cumsum(0).slice(0, 0, -1);
    const Tensor purity =
        left.square().sum(1) / counts + (total - left).square().sum(1) / (size - counts);
    const Tensor gains = (purity - total.square().sum() / size) * values.diff().gt(0);
    const auto at = gains.argmax().item<std::int64_t>();
    if (gains[at].item<double>() <= leaf.gain) continue;
    leaf.gain = gains[at].item<double>();
    leaf.below = {column, Range().low,
                  round_between(values[at].item<double>(), values[at + 1].item<double>())};
  }
  return leaf;
}

Box narrowed_box(Box box, const Range& range) {
  const auto same = std::ranges::find(box.ranges, range.column, &Range::column);
  if (same == box.ranges.end()) {
    box.ranges.push_back(range);
  } else {
    *same = {range.column, std::max(same->low, range.low), std::min(same->high, range.high)};
  }
  return box;
}

/// The one box that two make together, if they are of one part and meet along a whole side.
std::optional<Box> joined_box(const Box& first, const Box& second) {
  if (first.part != second.part || first.ranges.size() != second.ranges.size()) return {};
  Box joined{first.part};
  int meetings = 0;
  for (Range range : first.ranges) {
    const auto other = std::ranges::find(second.ranges, range.column, &Range::column);
    if (other == second.ranges.end()) return {};
    const bool meets = range.high == other->low;
    if (!meets && (range.low != other->low || range.high != other->high)) return {};
    meetings += static_cast<int>(meets);
    range.high = other->high;
    if (range.low != Range().low || range.high != Range().high) joined.ranges.push_back(range);
  }
  return meetings == 1 ? std::optional(joined) : std::nullopt;
}

bool join_a_pair(std::vector<Box>& boxes) {
  for (Box& first : boxes) {
    for (auto second = boxes.begin(); second != boxes.end(); ++second) {
      const auto joined = joined_box(first, *second);
      if (!joined) continue;
      first = *joined;
      boxes.erase(second);
      return true;
    }
  }
  return false;
}

}  // namespace

std::vector<Box> cheapest_boxes(const Dataset& data, const Rows& rows, const Stakes& stakes,
                                const std::vector<int>& columns) {
  const auto x = data.x.accessor<double, 2>();
  std::vector<Leaf> grown = {
      make_leaf({}, all_rows(std::ssize(rows)), data, rows, stakes, columns)};
  while (grown.size() < 4 * stakes.costs.size(1)) {
    const auto best = std::ranges::max_element(grown, {}, &Leaf::gain);
    if (best->gain < 2 * kPooledRows) break;
    const Leaf parent = std::move(*best);
    grown.erase(best);
    for (const Range& side : {parent.below, Range{parent.below.column, parent.below.high}}) {
      const auto inside = [&](int i) {
        return x[rows[i]][side.column] >= side.low && x[rows[i]][side.column] < side.high;
      };
      grown.push_back(make_leaf(narrowed_box(parent.box, side), those_where(parent.rows, inside),
                                data, rows, stakes, columns));
    }
  }
  std::vector<Box> boxes;
  boxes.reserve(grown.size());
  for (Leaf& leaf : grown) boxes.push_back(std::move(leaf.box));
  while (join_a_pair(boxes)) continue;
  return boxes;
}

}  // namespace architope
