#include "learn/pairing.h"

#include <ranges>
#include <unordered_map>
#include "architope/nn.h"
#include "base/message.h"
#include "base/random.h"
#include "base/threads.h"
#include "features/pairs.h"
#include "learn/candidate.h"
#include "learn/targets.h"
#include "task/newton.h"

namespace architope {
namespace {

constexpr std::size_t kMostJudgingRows = 20'000;
constexpr double kMostJudgedCells = 2e7;  ///< Pairs times rows.

Candidate scout_for(const Candidate& candidate) {
  return read_candidate(
      {{"leaves", 7}, {"bins", 31}, {"rate", 0.2}, {"epochs", 30}, {"penalty", 10}}, "",
      {"trees", Json::object(), candidate.loss, 1, candidate.columns});
}

/// Says how much of the loss that is left a column could remove, with a step in each of its cells.
class Judge {
 public:
  Judge(const Lesson& lesson, const Rows& rows) : inputs_(lesson.data.inputs) {
    const Candidate scout = scout_for(lesson.candidate);
    const Lesson own{lesson.data, rows, scout, lesson.seed};
    const ModulePtr model = learner_of(scout).begin(own)->run_to(scout.epochs).model;
    const TargetScale scale = fit_target_scale(own, {});
    // In the learners' units, which the scout's last stage would undo.
    const Tensor scores =
        forward_rows(*chain({model->members()[0], model->members()[1]}), lesson.data.x, rows);
    fit_parabolas(*scale.loss, to_vector<float>(scores),
                  to_vector<float>(scale.scaled(lesson.data, rows)), scale.targets,
                  weights_at(lesson.data, rows), left_);
    width_ = scale.width;
    columns_ = take_rows(lesson.data.x, rows).t().contiguous();
    cells_.resize(rows.size());
    const Tensor slopes = to_tensor(left_.slopes);
    all_ = (slopes.square().sum() / to_tensor(left_.curvatures).mean()).item<double>() + 1e-300;
  }

  /// What rows gain from the others of their cell, so a column of noise gains 0 on average.
  double gain(const Pair& pair) {
    check_cancelled();
    sums_.assign(static_cast<std::size_t>(sort_into_cells(pair)) * width_, {});
    for (std::size_t row = 0, i = 0; row < cells_.size(); ++row) {
      for (int k = 0; k < width_; ++k, ++i) {
        Sums& sums = sums_[cells_[row] * width_ + k];
        sums.slope += left_.slopes[i];
        sums.squares += left_.slopes[i] * left_.slopes[i];
        sums.curvature += left_.curvatures[i];
      }
    }
    double total = 0;
    for (const Sums& sums : sums_)
      total += (sums.slope * sums.slope - sums.squares) / sums.curvature;
    return total / all_;
  }

 private:
  struct Sums {
    float slope = 0, squares = 0, curvature = 10;  ///< The last starts at a penalty of ten rows.
  };

  /// Returns the number of cells.
  int sort_into_cells(const Pair& pair) {
    const std::size_t rows = cells_.size();
    const double *first = columns_.const_data_ptr<double>() + pair.first * rows,
                 *second = columns_.const_data_ptr<double>() + pair.second * rows;
    if (pair.kind == Pair::Kind::cross) {
      const auto labels = static_cast<double>(inputs_[pair.second].levels.size());
      std::unordered_map<std::int64_t, int> known;
      for (std::size_t row = 0; row < rows; ++row)
        cells_[row] =
            known
                .try_emplace(std::llround(cross_key(first[row], second[row], labels)), known.size())
                .first->second;
      return static_cast<int>(known.size());
    }
    std::vector<double> sample;
    for (std::size_t row = 0; row < rows; row += rows / 128 + 1)
      sample.push_back(pair_value(pair.kind, first[row], second[row]));
    const Distribution values(std::move(sample));
    std::array<double, 16> edges{};
    for (int i = 0; i < 16; ++i) edges[i] = values.quantile(i / 16.0);
    // A value on an edge has a cell of its own, since two columns may often be just equal.
    for (std::size_t row = 0; row < rows; ++row) {
      const double value = pair_value(pair.kind, first[row], second[row]);
      int at = 8 * static_cast<int>(edges[8] <= value);
      at += 4 * static_cast<int>(edges[at + 4] <= value);
      at += 2 * static_cast<int>(edges[at + 2] <= value);
      at += static_cast<int>(edges[at + 1] <= value);
      cells_[row] = std::isnan(value) ? 32 : 2 * at + static_cast<int>(edges[at] == value);
    }
    return 33;
  }

  const std::vector<Input>& inputs_;
  Parabolas left_;
  int width_ = 1;
  double all_ = 0;  ///< The gain if every row had a cell of its own, and its slope were no noise.
  Tensor columns_;  ///< float64 [inputs, rows]
  std::vector<int> cells_;
  std::vector<Sums> sums_;
};

/// Whether a column's numbers are whole and recur, as those of stores or postcodes do.
bool may_be_codes(const Input& input, const std::vector<double>& values) {
  constexpr std::size_t kFewestCodes = 8;
  const auto is_code = [](double value) {
    return !(value < 0 || value > std::floor(value) || value > 1e15);
  };
  if (input.kind != ColumnKind::number || !std::ranges::all_of(values, is_code)) return false;
  const std::size_t distinct = Distribution(values).counts().size();
  return distinct >= kFewestCodes && 3 * distinct < 2 * values.size();
}

/// Brings forward the columns that most nearly repeat another, as two readings of one meter do.
void put_twins_first(std::vector<int>& columns, const Dataset& data, const Rows& rows) {
  Tensor x = take_rows(data.x, sample_rows(rows, 200, 0)).index_select(1, to_indices(columns));
  x = (x - x.nanmean(0)).nan_to_num(0);
  x = (x / x.square().sum(0).sqrt()).nan_to_num(0).to(at::kFloat);
  const Tensor likeness = x.t().mm(x).fill_diagonal_(0).amax(1);
  columns = to_vector<int>(to_indices(columns).take(likeness.argsort(true, 0, true)));
}

/// Some of them, if there are more than `most`.
std::vector<Pair> possible_pairs(const Lesson& lesson, std::size_t most) {
  const auto& inputs = lesson.data.inputs;
  std::vector<int> columns =
      those_where(columns_to_read({.columns = lesson.candidate.columns}, lesson.data), [&](int j) {
        return inputs[j].direction == 0 && inputs[j].period == 0 &&
               inputs[j].role != Input::Role::exposure;
      });
  Random(lesson.seed).shuffle(columns);
  std::vector<Pair> pairs;
  const Rows sample = sample_rows(lesson.rows, 4000, 0);
  for (const int j : columns) {
    if (pairs.size() < most / 2 && may_be_codes(inputs[j], column_at(lesson.data.x, j, sample)))
      pairs.push_back({Pair::Kind::cross, j, j});
  }
  if (columns.size() * columns.size() > most) put_twins_first(columns, lesson.data, sample);
  for (std::size_t i = 0; i < columns.size() && pairs.size() < most; ++i) {
    for (const int other : std::span(columns).first(i)) {
      const auto [first, second] = std::minmax(columns[i], other);
      const ColumnKind kind = inputs[first].kind;
      if (inputs[second].kind != kind) continue;
      pairs.push_back({kind == ColumnKind::category ? Pair::Kind::cross : Pair::Kind::difference,
                       first, second});
      if (kind == ColumnKind::number) pairs.push_back({Pair::Kind::ratio, first, second});
    }
  }
  return pairs;
}

/// The best first, each with the share of what is left that it could remove.
std::multimap<double, Pair, std::greater<>> ranked_pairs(const Lesson& lesson) {
  const Rows rows = sample_rows(lesson.rows, kMostJudgingRows, lesson.seed);
  const std::vector<Pair> possible = possible_pairs(lesson, kMostJudgedCells / rows.size());
  if (possible.empty()) return {};
  Judge judge(lesson, rows);
  // Taking each pair's gain out before the next is judged gave worse models than this does.
  std::multimap<double, Pair, std::greater<>> ranked;
  for (const Pair& pair : possible) ranked.emplace(judge.gain(pair), pair);
  return ranked;
}

std::vector<Pair> choose_pairs(const Lesson& lesson) {
  std::vector<Pair> chosen;
  std::ranges::copy(
      ranked_pairs(lesson) | std::views::values | std::views::take(lesson.candidate.pairs),
      std::back_inserter(chosen));
  return chosen;
}

/// Its model is a chain of the pairs and the learner's own.
class PairedLearning final : public Learning {
 public:
  explicit PairedLearning(const Lesson& lesson)
      : rows_(all_rows(std::ssize(lesson.rows))), candidate_(lesson.candidate) {
    const Dataset& data = lesson.data;
    Checkpoint start = lesson.start;
    PairedColumns paired = start.model ? PairedColumns{data.inputs, start.model->members()[0]}
                                       : fit_pairs(choose_pairs(lesson), data, lesson.rows);
    if (start.model) start.model = start.model->members()[1];
    pairs_ = paired.module;
    data_ = {std::move(paired.inputs), forward_rows(*pairs_, data.x, lesson.rows),
             take_rows(data.y, lesson.rows), weights_at(data, lesson.rows)};
    for (std::size_t j = data.inputs.size(); j < data_.inputs.size() && !candidate_.columns.empty();
         ++j)
      candidate_.columns.push_back(data_.inputs[j].name);
    learning_ =
        learner_of(candidate_)
            .begin(lesson_.emplace(data_, rows_, candidate_, lesson.seed, start, lesson.hardware));
  }

  Checkpoint run_to(int epoch) override {
    Checkpoint checkpoint = learning_->run_to(epoch);
    checkpoint.model = chain({pairs_, checkpoint.model});
    return checkpoint;
  }

 private:
  Dataset data_;
  Rows rows_;
  Candidate candidate_;
  std::optional<Lesson> lesson_;
  ModulePtr pairs_;
  std::unique_ptr<Learning> learning_;
};

}  // namespace

std::unique_ptr<Learning> begin_lesson(const Lesson& lesson) {
  const Candidate& candidate = lesson.candidate;
  if (has_directions(lesson.data.inputs) && !learner_of(candidate).keeps_directions()) {
    throw UsageError(
        message(R"(The family "{}" cannot promise --increasing or --decreasing. Leave it out.)",
                candidate.family));
  }
  return candidate.pairs > 0 ? std::make_unique<PairedLearning>(lesson)
                             : learner_of(candidate).begin(lesson);
}

int promising_pairs(const Lesson& lesson) {
  constexpr double kLeastShare = 0.03;
  const auto ranked = ranked_pairs(lesson);
  return static_cast<int>(std::distance(ranked.begin(), ranked.lower_bound(kLeastShare)));
}

double pairing_cost(const Candidate& candidate, std::size_t rows, int columns) {
  if (candidate.pairs == 0) return 0;
  rows = std::min(rows, kMostJudgingRows);
  const Candidate scout = scout_for(candidate);
  const double cells =
      std::min(kMostJudgedCells, 0.6 * columns * columns * static_cast<double>(rows));
  return learner_of(scout).cost(scout, rows, columns) * scout.epochs +
         1e-9 * cells * (5 + 2 * candidate.loss->width(1));
}

}  // namespace architope
