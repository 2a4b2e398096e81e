#include "problem/texts.h"

#include <set>

#include "base/names.h"
#include "base/random.h"
#include "features/labels.h"
#include "features/word_scores.h"

namespace architope {
namespace {

constexpr std::size_t kMostTextRows = 200'000, kFewestTextRows = 20, kMostScores = 12;
/// A column of fewer labels is known label by label.
constexpr std::size_t kFewestWordyLabels = 33;

/// What the scores predict: the commonest classes, or the targets. One target also gets its two
/// ends, as other words may tell those.
Tensor word_targets(const Problem& problem, const Rows& rows) {
  Tensor y = take_rows(problem.data.y, rows);
  if (const std::size_t classes = problem.task->classes().size(); classes > 2) {
    y = at::one_hot(y.squeeze(1).to(at::kLong), static_cast<int>(classes)).to(at::kDouble);
    y = y.index_select(1, y.sum(0).argsort(true, 0, true));
  } else if (classes == 0 && y.size(1) == 1) {
    const Distribution values(to_vector<double>(y));
    y = at::cat({tamed(y), y.ge(values.quantile(0.25)), y.ge(values.quantile(0.75))}, 1);
  }
  y = y.slice(1, 0, kMostScores);
  return ((y - y.mean(0)) / y.std(0)).nan_to_num(0, 0, 0);
}

/// Equal texts share a fold, so that no score tells of its own row's target. So do the rows of one
/// group or period, unless the labels are an input too and must each have one score.
std::vector<int> text_folds(const Column& column, const std::vector<double>& levels,
                            const Problem& problem, const Rows& rows) {
  const bool by_label = !levels.empty() || (problem.groups.empty() && problem.times.empty());
  const Distribution times(by_label || problem.times.empty()
                               ? std::vector<double>()
                               : to_vector<double>(take_rows(to_tensor(problem.times), rows)));
  const auto fold_of = [&](int row) -> std::uint64_t {
    const auto label = static_cast<std::size_t>(column.values[row]);
    if (by_label) {
      const bool known = !levels.empty() && levels[label] != kUnseen;
      return known ? derive_seed(0, static_cast<int>(levels[label]))
                   : hash_bytes(label_key(column.labels[label]));
    }
    if (problem.times.empty()) return problem.groups[row];
    const auto earlier = std::ranges::lower_bound(times.sorted(), problem.times[row]);
    return (earlier - times.sorted().begin()) * kTextFolds / rows.size();
  };
  std::vector<int> folds;
  folds.reserve(rows.size());
  for (const int row : rows) folds.push_back(static_cast<int>(fold_of(row) % kTextFolds));
  return folds;
}

/// Whether some score follows its target beyond noise.
bool tells_of_targets(const Tensor& scores, const Tensor& targets) {
  const Tensor products = (scores - scores.mean(0)) * targets;
  return (products.mean(0) / products.std(0) * std::sqrt(products.size(0)))
      .gt(3)
      .any()
      .item<bool>();
}

Tensor scores_by_level(const ScoredWords& scored, const Input& category, const Column& column,
                       const Rows& rows) {
  const std::vector<double> levels = level_codes(category, column);
  Tensor table = scored.words.scores_of(category.levels);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double level = levels[static_cast<std::size_t>(column.values[rows[i]])];
    for (int k = 0; k < table.size(1) && level != kUnseen; ++k)
      table.accessor<double, 2>()[static_cast<int>(level)][k] =
          scored.held.accessor<double, 2>()[i][k];
  }
  return table;
}

}  // namespace

Names wordy_columns(const Table& table, const Problem& problem) {
  Names names;
  for (const Input& input : problem.schema.inputs) names.push_back(input.name);
  for (const auto& [name, why] : problem.left_out) names.push_back(name);
  std::erase_if(names, [&](const std::string& name) {
    const Column& column = table.column(name);
    if (column.kind != ColumnKind::category) return true;
    std::set<double> labels;
    for (const int row : sample_rows(problem.train, 5000, 0)) {
      if (!std::isnan(column.values[row])) labels.insert(column.values[row]);
    }
    const auto has_space = [&](double code) {
      return column.labels[static_cast<std::size_t>(code)].contains(' ');
    };
    return labels.size() < kFewestWordyLabels ||
           2 * std::ranges::count_if(labels, has_space) < labels.size();
  });
  return names;
}

std::vector<HeldScores> add_word_scores(const Table& table, const Names& columns,
                                        const Names& forced, int threads, Problem& problem) {
  std::vector<Input>& inputs = problem.schema.inputs;
  std::set<std::string> names;
  for (const Names& list : {columns, forced}) {
    for (const std::string& name : list) names.insert(table.column(name).name);
  }
  std::vector<HeldScores> all;
  for (const std::string& name : names) {
    const Column& column = table.column(name);
    const Rows present =
        those_where(problem.train, [&](int row) { return !std::isnan(column.values[row]); });
    const Rows rows = sample_rows(present, kMostTextRows, 0);
    if (rows.size() < kFewestTextRows) continue;
    const auto category = std::ranges::find(inputs, name, &Input::name);
    const bool both = category != inputs.end();
    const TextRows taught{
        rows,
        text_folds(column, both ? level_codes(*category, column) : std::vector<double>(), problem,
                   rows),
        word_targets(problem, rows), problem.weights(rows)};
    ScoredWords scored = score_words(column, taught, threads);
    if (!find_name(name, forced) && !tells_of_targets(scored.held, taught.targets)) continue;
    if (both && !category->levels.empty())
      scored.words.by_level = scores_by_level(scored, *category, column, rows);
    std::erase_if(problem.left_out, [&](const auto& entry) { return entry.first == name; });
    all.push_back({static_cast<int>(inputs.size()), rows, scored.held});
    const auto words = std::make_shared<const Words>(std::move(scored.words));
    for (int k = 0; k < scored.held.size(1); ++k) {
      const Distribution values(to_vector<double>(scored.held.select(1, k)));
      inputs.push_back({.low = values.pooled(0),
                        .high = values.pooled(1),
                        .has_missing = present.size() < problem.train.size(),
                        .source = name,
                        .words = words,
                        .score = k});
      inputs.back().name = fmt::format("{} (words {})", name, k + 1);
    }
  }
  return all;
}

}  // namespace architope
