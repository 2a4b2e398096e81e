#include "discover/groups.h"

#include <set>

#include "discover/survey.h"
#include "ensemble/portfolio.h"

namespace architope {
namespace {

constexpr std::size_t kFewestGroupRows = 40, kMostGroups = 48, kFewestBorderLinks = 8;
/// Two groups follow one law if an expert errs at most this many times more across their border.
/// The experts of large groups carry over better, so a smaller jump shows between them.
constexpr double kSameLaw = 4, kSameLawIfLarge = 2.2;
constexpr int kLargeGroupRows = 400;

std::vector<int> sizes_of(const std::vector<int>& labels) {
  std::vector<int> sizes(std::ranges::max(labels) + 1);
  for (const int label : labels) ++sizes[label];
  return sizes;
}

/// Rows of groups that are too small, or too many, join those of the rows linked to them.
int absorb_small_groups(std::vector<int>& labels, const std::vector<Link>& links) {
  const std::vector<int> sizes = sizes_of(labels);
  std::vector<int> ranked = sizes;
  std::ranges::sort(ranked, std::greater());
  const int least =
      std::max<int>(kFewestGroupRows, ranked.size() > kMostGroups ? ranked[kMostGroups] + 1 : 0);
  for (int& label : labels) label = sizes[label] < least ? -1 : label;
  for (bool spreading = true; std::exchange(spreading, false);) {
    for (const Link& link : links) {
      int &first = labels[link.first], &second = labels[link.second];
      if ((first < 0) == (second < 0)) continue;
      first = second = std::max(first, second);
      spreading = true;
    }
  }
  const int largest = std::ranges::max_element(sizes) - sizes.begin();
  std::ranges::replace(labels, -1, largest);
  return renumber(labels);
}

/// Each row may pass to the expert of a linked row, if that fits it far better than its own.
void compete(const Tensor& errors, double usual, const std::vector<Link>& links,
             std::vector<int>& labels) {
  const auto error = errors.accessor<double, 2>();
  for (int pass = 0; pass < 3; ++pass) {
    for (const Link& link : links) {
      for (const auto& [row, other] :
           {std::pair(link.first, link.second), {link.second, link.first}}) {
        if (2 * (error[row][labels[other]] + usual) < error[row][labels[row]])
          labels[row] = labels[other];
      }
    }
  }
}

/// For each group, the one that it joins or itself. A group takes part in one merge a round, so
/// that each is judged by an expert of all its rows.
std::vector<int> merges(const Tensor& errors, const std::vector<double>& usual,
                        const std::vector<Link>& links, const std::vector<int>& labels) {
  const auto error = errors.accessor<double, 2>();
  std::map<std::pair<int, int>, std::vector<double>> abroad;
  for (const Link& link : links) {
    const int a = labels[link.first], b = labels[link.second];
    if (a == b) continue;
    abroad[{a, b}].push_back(error[link.second][a] / usual[a]);
    abroad[{b, a}].push_back(error[link.first][b] / usual[b]);
  }
  const std::vector<int> sizes = sizes_of(labels);
  std::vector<std::pair<double, std::pair<int, int>>> ranked;
  for (const auto& [pair, ratios] : abroad) {
    if (pair.first > pair.second || ratios.size() < kFewestBorderLinks) continue;
    const double ratio = std::sqrt(Distribution(ratios).quantile(0.6) *
                                   Distribution(abroad[{pair.second, pair.first}]).quantile(0.6));
    const bool large = std::min(sizes.at(pair.first), sizes.at(pair.second)) >= kLargeGroupRows;
    if (ratio < (large ? kSameLawIfLarge : kSameLaw)) ranked.emplace_back(ratio, pair);
  }
  std::ranges::sort(ranked);
  std::vector<int> into = indices(std::ssize(usual));
  std::set<int> busy;
  for (const auto& [ratio, pair] : ranked) {
    if (busy.contains(pair.first) || busy.contains(pair.second)) continue;
    into[pair.second] = pair.first;
    busy.insert({pair.first, pair.second});
  }
  return into;
}

/// How the groups' experts do. `errors` is undefined if one diverged.
struct Tested {
  Tensor errors;              ///< As `Suitability::errors`.
  std::vector<double> usual;  ///< Of each, on every seventh of its rows, which it does not see.
  double typical = 0;         ///< Among those.
};

Tested test_experts(const Validation& validation, const Rows& rows,
                    const std::vector<int>& labels) {
  std::vector<Fold> folds(std::ranges::max(labels) + 1);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Fold& fold = folds[labels[i]];
    (fold.train.size() > 6 * fold.held.size() ? fold.held : fold.train).push_back(rows[i]);
  }
  std::vector<std::pair<Candidate, Rows>> lessons;
  for (const Fold& fold : folds) {
    Candidate candidate = smooth_candidate(make_task("mae"), fold.train.size());
    candidate.settings["height"] = 32;
    candidate.epochs = candidate.epochs / 3 + 1;
    lessons.emplace_back(candidate, fold.train);
  }
  const std::vector<ModulePtr> experts = train_experts(validation, lessons);
  if (experts.empty()) return {};
  Tested tested{suitability(experts, validation, rows).errors};
  for (int k = 0; k < folds.size(); ++k) {
    tested.usual.push_back(
        Distribution(column_at(tested.errors, k, positions_in(rows, folds[k].held))).quantile(0.6));
  }
  tested.typical = Distribution(tested.usual).quantile(0.5) + 1e-6;
  // An expert that fits its own rows badly would otherwise seem to agree with everybody.
  for (double& own : tested.usual) own = std::clamp(own, tested.typical, 1.5 * tested.typical);
  return tested;
}

}  // namespace

std::vector<int> linked_groups(const Validation& validation, const Rows& rows,
                               const std::vector<Link>& links) {
  std::vector<int> labels = communities(static_cast<int>(rows.size()), links, 2);
  for (int round = 0, quiet = 0; absorb_small_groups(labels, links) > 1; ++round) {
    if (quiet == 2 || round > 16) return labels;
    const auto [errors, usual, typical] = test_experts(validation, rows, labels);
    if (!errors.defined()) break;
    compete(errors, typical, links, labels);
    const std::vector<int> into = merges(errors, usual, links, labels);
    quiet = std::ranges::equal(into, indices(std::ssize(into))) ? quiet + 1 : 0;
    for (int& label : labels) label = into[label];
  }
  return {};
}

}  // namespace architope
