#include "discover/routers.h"

#include "discover/tree.h"
#include "ensemble/portfolio.h"
#include "learn/network.h"
#include "task/mixture.h"

namespace architope {
namespace {

constexpr std::size_t kMostRoutedRows = 60'000;

/// A sample of the table, whose targets say how well each expert suits each row.
struct Suitability {
  Dataset data;  ///< Targets are likelihoods, the best 1.
  Tensor costs;  ///< Their negative logarithms.
  Tensor errors;
  Folds folds;
};

struct Router {
  std::vector<Box> boxes;
  ModulePtr gate;
  Tensor choice;  ///< int64 [rows of the sample], out of fold; -1 for no expert.
};

std::string part_name(int index) { return fmt::format("part{}", index + 1); }

Tensor choices_of(const std::vector<Box>& boxes, const Dataset& data, const Rows& rows) {
  const PartitionPtr partition = box_partition(boxes, data.inputs);
  std::vector<int> experts = {-1};
  for (const std::string& name : partition->names()) experts.push_back(std::stoi(name));
  return to_indices(experts).index_select(0, forward_rows(*partition, data.x, rows) + 1);
}

Router threshold_router(const Suitability& sample, const std::vector<int>& columns) {
  const auto grow = [&](const Rows& rows) {
    return cheapest_boxes(sample.data, rows, sample.costs, columns, 2 * sample.costs.size(1));
  };
  const Rows all = all_rows(sample.data.rows());
  Router router{grow(all)};
  router.choice = choices_of(router.boxes, sample.data, all);
  for (const FoldPtr& fold : sample.folds) {
    router.choice.index_copy_(0, to_indices(fold->held),
                              choices_of(grow(fold->train), sample.data, fold->held));
  }
  return router;
}

std::optional<Router> gate_router(const Suitability& sample, const Validation& whole,
                                  const std::vector<int>& columns, int depth, int length) {
  const Rows all = all_rows(sample.data.rows());
  const Objective objective(mixture_task(), sample.data, all);
  NetworkSettings gate = network_settings(smooth_candidate(objective.task(), all.size()));
  gate.shape.update({{"depth", depth}, {"height", 64}});
  gate.recipe = {.stated = {{"standard"}}, .target_unit = 1};
  for (const int j : columns) gate.recipe.stated[0].columns.push_back(sample.data.inputs[j].name);
  gate.training.batch = 128;
  gate.training.epochs *= length;
  gate.training.rate = depth == 0 ? 0.3 : 0.02;
  gate.training.weight_decay = depth == 0 ? 0 : 0.05;
  gate.training.beta2 = 0.99;
  Trial trial{network_candidate(gate, objective.task()),
              {whole.runner, &objective, sample.folds, whole.seed},
              "gate"};
  train_trials("Learning the borders", {&trial});
  const auto validated = trial.validated();
  if (!validated) return {};
  const ModulePtr scores = mean_of(validated->by_fold);
  Router router{{}, scores, forward_rows(*scores, sample.data.x).argmax(1)};
  router.choice.index_copy_(0, to_indices(trial.validation.held()),
                            validated->all_held().argmax(1));
  return router;
}

std::vector<double> routed_errors(const Router& router, const Suitability& sample) {
  const Tensor with_none = at::cat({sample.errors.mean(1, true), sample.errors}, 1);
  return to_vector<double>(with_none.gather(1, router.choice.unsqueeze(1) + 1));
}

Suitability suitability(const Experts& experts, const Validation& validation, const Rows& rows) {
  const Dataset& data = validation.data();
  Suitability sample{.errors = experts.errors(validation, rows)};
  // The likelihood of a Student's t: a row that fits no expert must not weigh without bound.
  sample.costs = 3 * (sample.errors / (2 * experts.usual_error)).square().log1p();
  sample.costs = sample.costs - sample.costs.amin(1, true);
  sample.data = {without_directions(data.inputs), take_rows(data.x, rows), (-sample.costs).exp()};
  for (const FoldPtr& fold : validation.folds) {
    const auto among = [&](const Rows& side) {
      return those_where(all_rows(std::ssize(rows)),
                         [&](int i) { return std::ranges::binary_search(side, rows[i]); });
    };
    sample.folds.push_back(std::make_shared<Fold>(Fold{among(fold->train), among(fold->held)}));
  }
  return sample;
}

/// Such as "mostly high x1, low x3": the columns in which the part's rows stand out most.
std::string gate_rule(const Tensor& standardised, const Tensor& inside,
                      const std::vector<int>& columns, const std::vector<Input>& inputs) {
  const auto means =
      to_vector<double>(standardised.index_select(0, inside.nonzero().select(1, 0)).nanmean(0));
  std::vector<int> order = indices(std::ssize(columns));
  std::ranges::stable_sort(order, std::greater(), [&](int i) { return std::abs(means[i]); });
  std::vector<std::string> words;
  for (const int i : order) {
    if (words.size() == 3 || std::abs(means[i]) < std::abs(means[order[0]]) / 3) break;
    words.push_back(fmt::format("{} {}", means[i] > 0 ? "high" : "low", inputs[columns[i]].name));
  }
  return fmt::format("a learned border; mostly {}", fmt::join(words, ", "));
}

PartitionPtr partition_of(const Router& router, const Suitability& sample,
                          const std::vector<int>& columns) {
  if (!router.gate) {
    std::vector<Box> boxes = router.boxes;
    std::ranges::stable_sort(boxes, {}, [](const Box& box) { return std::stoi(box.part); });
    for (Box& box : boxes) box.part = part_name(std::stoi(box.part));
    return box_partition(boxes, sample.data.inputs);
  }
  const Tensor x = sample.data.x.index_select(1, to_indices(columns)), centred = x - x.nanmean(0);
  const Tensor standardised = centred / centred.square().nanmean(0).sqrt().clamp_min(1e-300);
  std::vector<std::string> names, rules;
  for (int k = 0; k < sample.costs.size(1); ++k) {
    names.push_back(part_name(k));
    rules.push_back(gate_rule(standardised, router.choice.eq(k), columns, sample.data.inputs));
  }
  return gate_partition(router.gate, names, rules, columns);
}

}  // namespace

std::optional<Routing> fit_router(Experts experts, const Validation& validation,
                                  const std::vector<int>& columns) {
  Rows rows;
  std::ranges::merge(validation.folds[0]->train, validation.folds[0]->held,
                     std::back_inserter(rows));
  rows = sample_rows(rows, kMostRoutedRows, 0);
  Suitability sample = suitability(experts, validation, rows);
  if (std::ranges::any_of(sample.folds, [](auto& fold) { return fold->train.empty(); })) return {};
  Router best = threshold_router(sample, columns);
  int depth = 0;
  for (const int tried : {0, 2}) {
    const auto gate = gate_router(sample, validation, columns, tried, 1);
    if (!gate ||
        !validation.referee->prefers(kRicherBorders, tried == 0 ? "linear" : "a network",
                                     routed_errors(best, sample), routed_errors(*gate, sample)))
      continue;
    best = *gate;
    depth = tried;
  }

  // Experts can also sort rows by their noise, and then the inputs do not tell whose a row is.
  const double ideal = sample.errors.amin(1).mean().item<double>();
  const double routed = to_tensor(routed_errors(best, sample)).mean().item<double>();
  if (routed - ideal > (sample.errors.mean().item<double>() - ideal) / 4) return {};

  // New experts learn from the rows that these borders enclose, and the borders again from them.
  const auto choice = to_vector<int>(best.choice),
             counts = to_vector<int>(at::bincount(best.choice + 1));
  Rows taught;
  std::vector<int> labels;
  for (const int i : sample.folds[0]->train) {
    if (choice[i] < 0 || counts[choice[i] + 1] < 2 * kFewestPartRows) continue;
    taught.push_back(rows[i]);
    labels.push_back(choice[i]);
  }
  if (renumber(labels) < 2) return {};
  experts = train_experts(validation, taught, labels);
  if (experts.models.empty()) return {};
  sample = suitability(experts, validation, rows);
  const auto router = best.gate ? gate_router(sample, validation, columns, depth, 6)
                                : threshold_router(sample, columns);
  if (!router) return {};

  Routing routing = route_rows(partition_of(*router, sample, columns), validation.data());
  const auto& names = routing.partition->names();
  if (names.size() < 2) return {};
  for (std::size_t i = 0; const int expert : to_vector<int>(router->choice)) {
    const auto named = std::ranges::find(names, part_name(expert));
    routing.route[rows[i++]] = named == names.end() ? -1 : static_cast<int>(named - names.begin());
  }
  return routing;
}

}  // namespace architope
