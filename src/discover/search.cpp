#include "discover/search.h"

#include <numeric>

#include "discover/groups.h"
#include "discover/proposals.h"
#include "ensemble/parts.h"

namespace architope {
namespace {

/// As a median error, in standard deviations of the target. A jump that stands above noise this
/// large is no trouble to f_0.
constexpr double kMostNoise = 0.25;
constexpr std::size_t kMostColumns = 16, kMostLabels = 32;
constexpr int kMostSides = 16;

/// Links between the survey's training rows; none if no column is fit to measure nearness.
std::vector<Link> survey_links(const Survey& survey, const std::vector<Influence>& ranked) {
  const Validation& validation = survey.validation;
  const Dataset& data = survey.data();
  const Rows& rows = survey.fold.train;
  std::vector<int> columns;
  for (const auto& [j, size] : ranked) {
    if (size < ranked[0].size / 20) break;
    if (data.inputs[j].kind == ColumnKind::number && data.inputs[j].period == 0 &&
        std::ranges::contains(survey.columns, j) &&
        Distribution(column_at(data.x, j, rows)).counts().size() > 8)
      columns.push_back(j);
  }
  if (columns.empty()) return {};
  std::ranges::sort(columns);
  // The bends of grids and trees would pass for jumps, so the usual network draws the links.
  const auto plain =
      train_experts(validation, {{usual_candidate(make_task("mae"), rows.size()), rows}});
  if (plain.empty()) return {};
  return smooth_links(*plain[0], data, rows, columns, validation.runner->threads());
}

/// Keeps the best of the divisions that it is shown.
class Contest {
 public:
  explicit Contest(const Survey& survey)
      : survey_(survey),
        losses_(survey.validation.objective->losses(survey.f0, survey.fold.held)) {}

  /// Returns whether `sides`, once settled, are the best so far.
  bool enter(const Sides& sides) {
    if (sides.count() > kMostSides || survey_.validation.runner->cut_short()) return false;
    std::optional<Division> division = settle(survey_, sides);
    if (!division) return false;
    const std::vector<double> losses = held_losses(survey_, *division);
    const int more = best ? division->sides.count() - best->sides.count() : 0;
    Referee& referee = *survey_.validation.referee;
    const std::string subject = fmt::format("{} sides", division->sides.count());
    const auto total = [](const auto& each) { return std::reduce(each.begin(), each.end()); };
    const bool wins = more > 0   ? referee.prefers(kMoreSides, subject, losses_, losses)
                      : more < 0 ? !referee.prefers(kMoreSides, subject, losses, losses_)
                                 : total(losses) < total(losses_);
    if (!wins) return false;
    best = std::move(division);
    losses_ = losses;
    return true;
  }

  std::optional<Division> best;

 private:
  const Survey& survey_;
  std::vector<double> losses_;
};

}  // namespace

Survey survey_of(const Ensemble& ensemble, const std::vector<Influence>& ranked,
                 const EffortPlan& effort) {
  const Validation& validation = ensemble.validation;
  const Fold& fold = *validation.folds[0];
  Survey survey{validation,
                {sample_rows(fold.train, effort.border_rows, 0),
                 sample_rows(fold.held, effort.border_rows, 0)}};
  for (const auto& [j, size] : ranked) {
    if (survey.columns.size() == kMostColumns || size <= ranked[0].size / 200) break;
    const Input& input = survey.data().inputs[j];
    if (input.direction == 0 && input.levels.size() <= kMostLabels) survey.columns.push_back(j);
  }
  survey.f0 = take_rows(ensemble.mixture.held[0], positions_in(fold.held, survey.fold.held));
  return survey;
}

std::optional<Division> best_division(const Survey& survey, const std::vector<Influence>& ranked) {
  const Validation& validation = survey.validation;
  const Task& task = *validation.objective->task();
  if (!has_values(task) || survey.columns.empty() || survey.fold.held.empty() ||
      survey.fold.train.size() < 8 * kFewestPartRows)
    return {};
  const Tensor scores = survey.f0.select(1, task.width(1) / 2);
  const Tensor predicted = task.traits().logarithmic ? scores.exp() : scores;
  Contest contest(survey);
  Sides base = constant_sides(survey, predicted);
  if (!contest.enter(base)) base = {std::vector<int>(base.labels.size()), {NAN}};

  const Tensor y = to_tensor(column_at(survey.data().y, 0, survey.fold.held));
  if (((predicted - y).abs().median() > kMostNoise * y.std()).item<bool>()) return contest.best;
  const std::vector<Link> links = survey_links(survey, ranked);
  const auto try_cuts = [&](const Sides& sides) {
    for (const Sides& cut : cuts_of(survey, sides, links)) contest.enter(cut);
  };
  try_cuts(base);
  if (!links.empty()) {
    const std::vector<int> groups = linked_groups(validation, survey.fold.train, links);
    if (!groups.empty()) contest.enter(regrouped(base, groups));
  }
  // A side may hold further jumps. Each gain adds a side, or this ends.
  for (int sides = base.count(); contest.best && contest.best->sides.count() > sides;) {
    sides = contest.best->sides.count();
    try_cuts(contest.best->sides);
  }
  return contest.best;
}

}  // namespace architope
