#include "discover/proposals.h"

#include "ensemble/parts.h"

namespace architope {
namespace {

constexpr std::size_t kMostConstants = 12;

/// A value at which to cut, and how much speaks for it.
struct Cut {
  double at = NAN, support = 0;
};

/// Chooses a cut in `values`, which has one for each row of the survey, for some of those rows.
using CutFinder = std::function<Cut(const std::vector<double>& values, const Rows& members)>;

/// The middle of the deepest valley in the density of the values, if there is a clear one.
Cut scarcest_value(const std::vector<double>& values, const Rows& members) {
  constexpr double kLeastDepth = 4;
  std::vector<double> y;
  for (const int i : members) y.push_back(values[i]);
  std::ranges::sort(y);
  const std::size_t reach = std::max(kFewestPartRows / 2, y.size() / 100);
  if (y.size() < 8 * reach) return {};
  std::vector<double> spans, densest_after(y.size() - 2 * reach + 1, INFINITY);
  for (std::size_t i = 0; i + 2 * reach < y.size(); ++i) spans.push_back(y[i + 2 * reach] - y[i]);
  for (std::size_t i = spans.size(); i-- > 0;)
    densest_after[i] = std::min(spans[i], densest_after[i + 1]);
  std::optional<std::size_t> start;
  double depth = kLeastDepth, densest_before = INFINITY;
  for (std::size_t i = 0; i < spans.size(); ++i) {
    densest_before = std::min(densest_before, spans[i]);
    const double peak = std::max(densest_before, densest_after[i]);
    if (peak == 0 || spans[i] <= depth * peak) continue;
    depth = spans[i] / peak;
    start = i;
  }
  if (!start) return {};
  const auto gap = [&](int i) { return y[*start + i + 1] - y[*start + i]; };
  return {y[*start + std::ranges::max(indices(2 * static_cast<int>(reach)), {}, gap) + 1], depth};
}

/// The value that the most jumping links span, against the smooth ones that span it too. A link
/// counts if it starts at one of `members`.
Cut most_jumped_value(const std::vector<double>& values, const Rows& members,
                      const std::vector<Link>& links) {
  constexpr int kFewestVotes = 10;
  std::vector<std::pair<double, int>> ends;
  for (const auto& [first, second, weight] : links) {
    if (!std::ranges::binary_search(members, first) || std::isnan(values[first] + values[second]))
      continue;
    const int vote = weight < 0.1 ? 1 : -1;
    ends.emplace_back(std::min(values[first], values[second]), vote);
    ends.emplace_back(std::max(values[first], values[second]), -vote);
  }
  std::ranges::sort(ends);
  Cut cut;
  for (int i = 0, votes = 0; i + 1 < ends.size(); ++i) {
    votes += ends[i].second;
    if (votes >= kFewestVotes && votes > cut.support && ends[i].first < ends[i + 1].first)
      cut = {ends[i + 1].first, static_cast<double>(votes)};
  }
  return cut;
}

/// The `members` at or above a cut, which each of the `labels` finds for itself where it can.
struct Upper {
  Upper(const std::vector<double>& values, const Rows& members, const std::vector<double>& labels,
        const CutFinder& find) {
    std::map<double, Rows> by_label;
    for (const int i : members) by_label[std::isnan(labels[i]) ? -1 : labels[i]].push_back(i);
    const Cut shared = find(values, members);
    for (const auto& [label, own] : by_label) {
      const Cut cut = find(values, own);
      support += cut.support;
      std::ranges::copy_if(own, std::back_inserter(rows),
                           [&](int i) { return values[i] >= (cut.support > 0 ? cut : shared).at; });
    }
  }
  Rows rows;
  double support = 0;
};

}  // namespace

Sides constant_sides(const Survey& survey, const Tensor& predicted) {
  const Dataset& data = survey.data();
  const std::vector<double> y = column_at(data.y, 0, survey.fold.train);
  Sides sides{std::vector<int>(y.size()), {NAN}};
  if (data.y.size(1) > survey.validation.objective->task()->width(1)) return sides;
  auto counts = Distribution(y).counts();
  std::ranges::stable_sort(counts, std::greater(), [](const auto& entry) { return entry.second; });
  counts.resize(std::min(counts.size(), kMostConstants));
  const Tensor held = to_tensor(column_at(data.y, 0, survey.fold.held));
  for (const auto& [value, count] : counts) {
    const Tensor has = held.eq(value);
    const auto number = has.sum().item<std::int64_t>();
    if (count < kFewestPartRows || number == 0) continue;
    // The inputs decide the value if the rows that f_0 puts nearest to it have it far beyond
    // chance.
    const Tensor nearest = std::get<1>((predicted - value).abs().topk(number, 0, false));
    const auto share = [](const Tensor& flags) {
      return flags.to(at::kDouble).mean().item<double>();
    };
    if (1 - share(has.take(nearest)) > (1 - share(has)) / 5) continue;
    for (std::size_t i = 0; i < y.size(); ++i) {
      if (y[i] == value) sides.labels[i] = sides.count();
    }
    sides.constants.push_back(value);
  }
  return compacted(sides);
}

std::vector<Sides> cuts_of(const Survey& survey, const Sides& sides,
                           const std::vector<Link>& links) {
  const Dataset& data = survey.data();
  const Rows& rows = survey.fold.train;
  const auto is_category = [&](int j) { return data.inputs[j].kind == ColumnKind::category; };
  const auto category = std::ranges::find_if(survey.columns, is_category);
  const std::vector<double> y = column_at(data.y, 0, rows),
                            labels = category == survey.columns.end()
                                         ? std::vector<double>(rows.size())
                                         : column_at(data.x, *category, rows);
  std::vector<Sides> cut(3, sides);
  for (int side = 0; side < sides.count(); ++side) {
    if (sides.is_constant(side)) continue;
    const Rows members =
        those_where(all_rows(std::ssize(y)), [&](int i) { return sides.labels[i] == side; });
    std::vector<Link> inside = links;
    std::erase_if(inside, [&](const Link& link) { return sides.labels[link.second] != side; });
    const CutFinder jumps = [&](const std::vector<double>& values, const Rows& own) {
      return most_jumped_value(values, own, inside);
    };
    std::vector<Upper> ways = {{y, members, labels, scarcest_value}, {y, members, labels, jumps}};
    for (const int j : those_where(survey.columns, std::not_fn(is_category))) {
      const Upper upper(column_at(data.x, j, rows), members, labels, jumps);
      if (ways.size() == 2) ways.push_back(upper);
      if (upper.support > ways[2].support) ways[2] = upper;
    }
    for (std::size_t way = 0; way < ways.size(); ++way) {
      const Rows& above = ways[way].rows;
      if (std::min(above.size(), members.size() - above.size()) < kFewestPartRows) continue;
      for (const int i : above) cut[way].labels[i] = cut[way].count();
      cut[way].constants.push_back(NAN);
    }
  }
  cut.erase(std::ranges::unique(cut, {}, &Sides::labels).begin(), cut.end());
  std::erase_if(cut, [&](const Sides& own) { return own.count() == sides.count(); });
  return cut;
}

Sides regrouped(const Sides& sides, const std::vector<int>& groups) {
  Sides own = sides;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (!sides.is_constant(sides.labels[i])) own.labels[i] = sides.count() + groups[i];
  }
  own.constants.resize(sides.count() + std::ranges::max(groups) + 1, NAN);
  return compacted(own);
}

Sides compacted(Sides sides) {
  const Sides old = sides;
  sides.constants.resize(renumber(sides.labels));
  for (std::size_t i = 0; i < sides.labels.size(); ++i)
    sides.constants[sides.labels[i]] = old.constants[old.labels[i]];
  return sides;
}

}  // namespace architope
