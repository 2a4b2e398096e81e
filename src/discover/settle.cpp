#include "discover/settle.h"

#include "discover/border_features.h"
#include "discover/proposals.h"
#include "ensemble/parts.h"

namespace architope {
namespace {

constexpr int kMostRounds = 8, kExpertSteps = 30;
constexpr std::size_t kMostBorderRows = 6000;
/// At a jump, two experts differ by at least this many times what they err nearby.
constexpr double kLeastJump = 2.5;
/// Errors below this, in standard deviations of the target, count as this.
constexpr double kLeastError = 1e-3;

/// For each pair of sides that meet, how far their experts differ at the border.
std::vector<std::pair<double, std::pair<int, int>>> jumps_between(const Tensor& scores,
                                                                  const Suitability& suited,
                                                                  const Sides& sides) {
  const auto [top, order] = scores.topk(2, 1);
  const auto first = to_vector<int>(order.select(1, 0)),
             second = to_vector<int>(order.select(1, 1));
  std::map<std::pair<int, int>, Rows> nearest_first;
  for (const int row : to_vector<int>((top.select(1, 0) - top.select(1, 1)).argsort(true, 0)))
    nearest_first[std::minmax(first[row], second[row])].push_back(row);
  const Tensor errors = suited.errors.gather(1, to_indices(sides.labels).unsqueeze(1));
  std::vector<std::pair<double, std::pair<int, int>>> jumps;
  for (const auto& [pair, rows] : nearest_first) {
    constexpr std::size_t kFewest = 20;
    const std::size_t below = std::ranges::count(rows, pair.first, [&](int i) { return first[i]; });
    if (std::min(below, rows.size() - below) < kFewest) continue;
    const auto nearest = [&](const Tensor& values, std::size_t share) {
      return take_rows(values, std::span(rows).first(std::max(kFewest, rows.size() / share)));
    };
    const Tensor edge = nearest(suited.predicted, 100);
    const Tensor gaps = (edge.select(1, pair.first) - edge.select(1, pair.second)).abs().mean(1);
    const double error = nearest(errors, 4).quantile(0.7).item<double>();
    jumps.emplace_back(gaps.quantile(0.7).item<double>() / std::max(error, kLeastError), pair);
  }
  std::ranges::sort(jumps);
  return jumps;
}

/// Each side joins one other at most, so that the next round judges the two as one.
void join_smooth_sides(Sides& sides, const Tensor& scores, const Suitability& suited) {
  std::vector<bool> busy(sides.count());
  for (const auto& [jump, pair] : jumps_between(scores, suited, sides)) {
    const auto [a, b] = pair;
    if (jump >= kLeastJump || busy[a] || busy[b] || sides.is_constant(a) || sides.is_constant(b))
      continue;
    std::ranges::replace(sides.labels, b, a);
    busy[a] = busy[b] = true;
  }
}

/// The sides that `scores` and the experts agree on. One that is too small to be a part is emptied.
std::vector<int> moved_labels(const Suitability& suited, const Sides& sides, const Tensor& scores) {
  const Tensor sizes = at::bincount(scores.argmax(1), {}, scores.size(1));
  const Tensor small = sizes.lt(static_cast<int>(kFewestPartRows));
  const Tensor expected = scores.masked_fill(small, -INFINITY).argmax(1);
  const Tensor suiting = stakes_of(suited, sides, expected).side;
  return to_vector<int>(at::where(small.take(suiting), expected, suiting));
}

/// bool [rows]: those of each side that lie nearest to a border. They are the likeliest to be on
/// the wrong side, and an expert that learned them would hide the jump.
Tensor outer_rows(const Sides& sides, const Tensor& scores) {
  const Tensor labels = to_indices(sides.labels), own = scores.gather(1, labels.unsqueeze(1));
  const Tensor lead = own.squeeze(1) - scores.scatter(1, labels.unsqueeze(1), -INFINITY).amax(1);
  Tensor outer = at::zeros_like(labels, at::kBool);
  for (const int side : to_vector<int>(at::bincount(labels).nonzero())) {
    const Tensor members = labels.eq(side);
    outer |= members & lead.lt(lead.masked_select(members).quantile(0.15));
  }
  return outer;
}

/// On most tables no expert comes near f_0 even on its own rows, and the search ends at once.
bool may_beat_f0(const Survey& survey, const Sides& sides, const Suitability& suited) {
  const Tensor own = suited.losses.gather(1, to_indices(sides.labels).unsqueeze(1));
  return sides.has_constant() ||
         own.median().item<double>() <
             to_tensor(survey.validation.objective->losses(survey.f0, survey.fold.held))
                 .median()
                 .item<double>();
}

}  // namespace

std::vector<double> held_losses(const Survey& survey, const Division& division) {
  const Rows& held = survey.fold.held;
  const auto [top, order] = forward_rows(*division.scores, survey.data().x, held).topk(2, 1);
  const Tensor side = order.slice(1, 0, 1), lead = -top.diff(1, 1);
  const Tensor losses =
      suitability(division.experts, survey.validation, held).losses.gather(1, order);
  // The border is yet to be drawn with care, so the few rows right on it get the better side.
  const Tensor own =
      at::where(lead.lt(lead.quantile(0.03)), losses.amin(1, true), losses.slice(1, 0, 1));
  const Tensor plain = to_tensor(survey.validation.objective->losses(survey.f0, held)).unsqueeze(1);
  const Tensor gains = at::bincount(side.squeeze(1), (plain - own).squeeze(1));
  return to_vector<double>(at::where(gains.take(side).gt(0), own, plain));
}

std::optional<Division> settle(const Survey& survey, Sides sides) {
  const Rows& rows = survey.fold.train;
  const Rows sample = sample_rows(all_rows(std::ssize(rows)), kMostBorderRows, 0);
  const ModulePtr features = curve_features(survey.data(), survey.columns, rows);
  const Tensor z = forward_rows(*features, survey.data().x, rows);
  Sides taught = sides;
  for (int round = 1; sides.count() > 1; ++round) {
    const std::vector<ModulePtr> experts = side_experts(survey, taught, kExpertSteps);
    if (experts.empty()) break;
    const Suitability suited = suitability(experts, survey.validation, rows);
    if (round == 1 && !may_beat_f0(survey, sides, suited)) break;
    const Stakes stakes = stakes_of(suited, sides, to_indices(sides.labels));
    const int units = std::min(4 * sides.count(), 24);
    const ModulePtr border =
        widest_margin(take_rows(z, sample), stakes.at(sample), units, round).module();
    const Tensor scores = forward_rows(*border, z);
    Sides next{moved_labels(suited, sides, scores), sides.constants};
    const auto moved = to_indices(next.labels).ne(to_indices(sides.labels)).sum().item<int>();
    const bool calm = 300 * moved < rows.size();
    const Tensor outer = outer_rows(next, scores);
    if (calm || round > 2) join_smooth_sides(next, scores, suited);
    if (compacted(next).count() == sides.count() && (calm || round >= kMostRounds)) {
      Division division{next, side_experts(survey, next, 2 * kExpertSteps),
                        chain({features, border})};
      return division.experts.empty() ? std::nullopt : std::optional(std::move(division));
    }
    taught = sides = compacted(next);
    taught.labels = to_vector<int>(to_indices(sides.labels).masked_fill(outer, -1));
  }
  return {};
}

}  // namespace architope
