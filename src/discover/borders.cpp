#include "discover/borders.h"

#include "base/threads.h"
#include "discover/border_features.h"
#include "discover/formula.h"
#include "discover/tree.h"
#include "partition/gate.h"

namespace architope {
namespace {

constexpr std::size_t kMostRoutedRows = 40'000;

/// The rows that the borders are drawn on. Folds hold positions in `rows`.
struct Canvas {
  const Dataset& data;
  Rows rows;
  Stakes stakes;
  std::vector<Fold> folds;
  std::vector<int> columns;

  [[nodiscard]] Rows in_table(Rows positions) const {
    for (int& position : positions) position = rows[position];
    return positions;
  }
};

/// A border as boxes, or as scores.
struct Border {
  std::vector<Box> boxes;
  ModulePtr scores;
  Names rules;  ///< Of a formula.
};

/// One kind of border, and how it did out of fold.
struct Style {
  std::string name;
  std::function<Border(const Rows& positions, std::uint64_t seed)> draw;
  int copies = 1;  ///< That are averaged in the end.
  std::vector<Border> by_fold;
  Tensor choice;  ///< int64 [rows of the canvas]; -1 for no side.
};

std::string part_name(int side) { return fmt::format("part{}", side + 1); }

Tensor choices_of(const Border& border, const Dataset& data, const Rows& rows) {
  if (border.scores) return forward_rows(*border.scores, data.x, rows).argmax(1);
  const PartitionPtr partition = box_partition(border.boxes, data.inputs);
  std::vector<int> sides = {-1};
  for (const std::string& name : partition->names()) sides.push_back(std::stoi(name));
  return to_indices(sides).take(forward_rows(*partition, data.x, rows) + 1);
}

/// Those of `columns` that move more than a few rows across the border when they are shuffled.
std::vector<int> border_columns(Module& scores, const Dataset& data, const Rows& rows,
                                std::vector<int> columns) {
  const Tensor x = take_rows(data.x, sample_rows(rows, 4000, 0)), changed = x.clone();
  const Tensor sides = forward_rows(scores, x).argmax(1);
  std::map<int, int> moved;
  int most = 0;
  for (const int j : columns) {
    changed.select(1, j).copy_(x.select(1, j).roll(x.size(0) / 2 - 1));
    moved[j] = forward_rows(scores, changed).argmax(1).ne(sides).sum().item<int>();
    most = std::max(most, moved[j]);
    changed.select(1, j).copy_(x.select(1, j));
  }
  std::erase_if(columns, [&](int j) { return 30 * moved[j] < most; });
  std::ranges::stable_sort(columns, std::greater(), [&](int j) { return moved[j]; });
  return columns;
}

Style straight_style(const Canvas& canvas, const std::vector<Scaling>& scalings) {
  return {scalings[0].log ? "a product of powers" : "a straight line",
          [&canvas, scalings](const Rows& positions, std::uint64_t seed) {
            const Rows rows = canvas.in_table(positions);
            const Stakes stakes = canvas.stakes.at(positions);
            const ModulePtr features = scaler(scalings);
            const MarginModel model =
                widest_margin(forward_rows(*features, canvas.data.x, rows), stakes, 0, seed);
            if (stakes.costs.size(1) > 2) return Border{{}, chain({features, model.module()})};
            const Formula formula = as_formula(model, scalings, canvas.data, rows, stakes);
            return Border{{}, formula.scores, formula.rules};
          }};
}

Style curved_style(const Canvas& canvas, int units) {
  const ModulePtr features = curve_features(canvas.data, canvas.columns, canvas.rows);
  return {fmt::format("a curve of {} units", units),
          [&canvas, features, units](const Rows& positions, std::uint64_t seed) {
            const Tensor z = forward_rows(*features, canvas.data.x, canvas.in_table(positions));
            const MarginModel model = widest_margin(z, canvas.stakes.at(positions), units, seed);
            return Border{{}, chain({features, model.module()})};
          },
          4};
}

/// From the plainest up.
std::vector<Style> styles_for(const Canvas& canvas) {
  std::vector<Style> styles = {
      {"thresholds", [&canvas](const Rows& positions, std::uint64_t /*seed*/) {
         return Border{cheapest_boxes(canvas.data, canvas.in_table(positions),
                                      canvas.stakes.at(positions), canvas.columns)};
       }}};
  for (const bool logs : {false, true}) {
    const auto scalings = border_scalings(canvas.data, canvas.columns, canvas.rows, logs);
    if (!scalings.empty()) styles.push_back(straight_style(canvas, scalings));
  }
  for (const int units : {8, 24}) styles.push_back(curved_style(canvas, units));
  return styles;
}

void try_on_folds(Style& style, const Canvas& canvas, const Tensor& unheld, int threads) {
  style.by_fold.resize(canvas.folds.size());
  style.choice = unheld.clone();
  parallel_for(canvas.folds.size(), threads,
               [&](std::size_t k) { style.by_fold[k] = style.draw(canvas.folds[k].train, k); });
  for (std::size_t k = 0; const Fold& fold : canvas.folds) {
    style.choice.index_copy_(
        0, to_indices(fold.held),
        choices_of(style.by_fold[k++], canvas.data, canvas.in_table(fold.held)));
  }
}

/// The factor that best turns the scores of held-out rows into the logarithms of probabilities.
double sharpness(const Style& style, const Canvas& canvas) {
  std::vector<Tensor> pieces;
  Rows held;
  for (std::size_t k = 0; const Fold& fold : canvas.folds) {
    pieces.push_back(
        forward_rows(*style.by_fold[k++].scores, canvas.data.x, canvas.in_table(fold.held)));
    std::ranges::copy(fold.held, std::back_inserter(held));
  }
  const Stakes stakes = canvas.stakes.at(held);
  const Tensor scores = at::cat(pieces).to(at::kDouble), weights = stakes.costs.amax(1);
  // Three rows' worth of doubt is added, or a border with no error yet would claim certainty.
  const Tensor top = std::get<0>(scores.topk(2, 1));
  const auto gaps = to_vector<double>(top.select(1, 0) - top.select(1, 1));
  const double sharpest = 2 / std::max(Distribution(gaps).pooled(0), 1e-9);
  const auto surprise = [&](int step) {
    const Tensor own = (scores * std::exp2(step / -2.0) * sharpest).softmax(1);
    return -(own.gather(1, stakes.side.unsqueeze(1)).squeeze(1) + 1e-4)
                .log()
                .dot(weights)
                .item<double>();
  };
  return sharpest * std::exp2(std::ranges::min(indices(48), {}, surprise) / -2.0);
}

/// Such as "a curve in T and p; mostly high p, low T": the columns in which a side stands out.
std::string curve_rule(const Canvas& canvas, const Rows& inside, const std::string& shape) {
  Names all;
  std::vector<std::pair<double, std::string>> traits;
  for (const int j : canvas.columns) {
    const Input& input = canvas.data.inputs[j];
    all.push_back(input.name);
    if (input.kind == ColumnKind::category) continue;
    const Distribution whole(column_at(canvas.data.x, j, canvas.rows));
    const double middle = Distribution(column_at(canvas.data.x, j, inside)).quantile(0.5);
    const auto [first, last] = std::ranges::equal_range(whole.sorted(), middle);
    const double rank = ((first - whole.sorted().begin()) - (whole.sorted().end() - last)) /
                        std::max<double>(1, whole.sorted().size());
    traits.emplace_back(std::abs(rank), (rank > 0 ? "high " : "low ") + input.name);
  }
  std::ranges::sort(traits, std::greater());
  Names words;
  for (const auto& [size, word] : traits) {
    if (words.size() < 3 && size > traits[0].first / 3) words.push_back(word);
  }
  return fmt::format("{} in {}{}{}", shape, fmt::join(all, ", "), words.empty() ? "" : "; mostly ",
                     fmt::join(words, ", "));
}

PartitionPtr partition_of(Border border, const Canvas& canvas, double factor) {
  if (!border.scores) {
    std::ranges::stable_sort(border.boxes, {}, [](const Box& box) { return std::stoi(box.part); });
    for (Box& box : border.boxes) box.part = part_name(std::stoi(box.part));
    return box_partition(border.boxes, canvas.data.inputs);
  }
  const std::vector<int> sides = to_vector<int>(canvas.stakes.side);
  Names names;
  for (int side = 0; side < canvas.stakes.costs.size(1); ++side) {
    names.push_back(part_name(side));
    if (side < border.rules.size()) continue;
    const Rows inside =
        those_where(indices(std::ssize(sides)), [&](int i) { return sides[i] == side; });
    border.rules.push_back(curve_rule(canvas, canvas.in_table(inside), "a learned border"));
  }
  return gate_partition(blend({border.scores}, {{factor}}), names, border.rules, canvas.columns,
                        true);
}

}  // namespace

std::optional<Routing> draw_borders(const Survey& survey, const Division& division) {
  const Validation& validation = survey.validation;
  const Dataset& data = survey.data();
  const int threads = validation.runner->threads();
  Canvas canvas{data, sample_rows(validation.whole->train, kMostRoutedRows, 0)};
  const Suitability suited = suitability(division.experts, validation, canvas.rows);
  const Tensor expected = forward_rows(*division.scores, data.x, canvas.rows).argmax(1);
  canvas.stakes = stakes_of(suited, division.sides, expected);
  canvas.columns = border_columns(*division.scores, data, canvas.rows, survey.columns);
  const Rows all = all_rows(std::ssize(canvas.rows));
  for (const FoldPtr& fold : validation.folds) {
    const auto among = [&](const Rows& side) {
      return those_where(all,
                         [&](int i) { return std::ranges::binary_search(side, canvas.rows[i]); });
    };
    canvas.folds.push_back({among(fold->train), among(fold->held)});
    if (canvas.folds.back().train.size() < 2) return {};
  }

  // A row in no box is left to f_0, which does about as well as the right expert.
  const Tensor ideal = suited.losses.gather(1, canvas.stakes.side.unsqueeze(1));
  const Tensor losses = at::cat({ideal, suited.losses}, 1);
  const auto routed = [&](const Style& style) {
    return losses.gather(1, style.choice.unsqueeze(1) + 1);
  };
  Style best;
  for (Style& style : styles_for(canvas)) {
    // Nothing richer could gain much.
    if (best.choice.defined() &&
        routed(best).sum().item<double>() <= 1.02 * ideal.sum().item<double>())
      break;
    try_on_folds(style, canvas, canvas.stakes.side, threads);
    const bool better = !best.draw || validation.referee->prefers(kRicherBorders, style.name,
                                                                  to_vector<double>(routed(best)),
                                                                  to_vector<double>(routed(style)));
    if (!better && style.copies > 1) break;  // A larger curve waits for a smaller one to win.
    if (better) best = std::move(style);
  }

  std::vector<Border> copies(best.copies);
  parallel_for(copies.size(), threads, [&](std::size_t i) { copies[i] = best.draw(all, i); });
  Border border = copies[0];
  const double factor = border.scores ? sharpness(best, canvas) : 1;
  if (copies.size() > 1) {
    std::vector<ModulePtr> modules(copies.size());
    std::ranges::transform(copies, modules.begin(), &Border::scores);
    border.scores = mean_of(modules);
  }
  Routing routing = route_rows(partition_of(border, canvas, factor), data);
  const Names& names = routing.partition->names();
  if (names.size() < 2) return {};
  routing.sides = routing.route;
  const auto assign = [&](std::vector<int>& parts, const Tensor& sides) {
    for (std::size_t i = 0; const int side : to_vector<int>(sides)) {
      const auto named = std::ranges::find(names, part_name(side));
      parts[canvas.rows[i++]] = named == names.end() ? -1 : static_cast<int>(named - names.begin());
    }
  };
  assign(routing.route, best.choice);
  assign(routing.sides, canvas.stakes.side);
  for (const Border& own : best.by_fold)
    routing.by_fold.push_back(partition_of(own, canvas, factor));
  return routing;
}

}  // namespace architope
