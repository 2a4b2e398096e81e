#include "partition/gate.h"

namespace architope {
namespace {

/// A rival part that is less likely than this is ignored, so that most rows meet one network.
constexpr double kLeastDoubt = 0.005;

struct Gate : Partition {
  explicit Gate(State state) : Partition("gate", std::move(state)) {}
  Tensor forward(const Tensor& x) override { return scores(x).argmax(1); }
  Tensor scores(const Tensor& x) { return members().at(0)->forward(x); }
  bool calibrated = settings().value("calibrated", false);
};

/// The best side of each row, the next best, and the former's lead. All are [rows, 1].
struct Ranking {
  explicit Ranking(const Tensor& scores) : best(scores.argmax(1, true)) {
    const Tensor top = scores.gather(1, best);
    next = (scores - scores.ge(top).to(scores.scalar_type()) * 1e30).argmax(1, true);
    lead = top - scores.gather(1, next);
  }
  Tensor best, next, lead;
};

struct Lead : Module {
  explicit Lead(State state) : Module("lead", std::move(state)) {}
  Tensor forward(const Tensor& x) override { return Ranking(x).lead.to(at::kDouble); }
};

const bool kGateRegistered = register_kind<Gate>("gate") && register_kind<Lead>("lead");

Gate* calibrated_gate(Partition& partition) {
  auto* gate = dynamic_cast<Gate*>(&partition);
  return gate != nullptr && gate->calibrated ? gate : nullptr;
}

struct Hedging : Module {
  Hedging(std::shared_ptr<ArchitopeModule> own_network, TaskPtr own_task)
      : Module("hedging"), network(std::move(own_network)), task(std::move(own_task)) {}
  Tensor forward(const Tensor& x) override {
    const Routes routes = routes_of(*network->partition(), x);
    Tensor scores = network->dispatch(x, routes.part).to(at::kDouble);
    if (!routes.doubtful.defined() || !hedges(*task)) return scores;
    return hedged(*task, scores, routes,
                  network->dispatch(x.index_select(0, routes.doubtful), routes.rival));
  }
  std::shared_ptr<ArchitopeModule> network;
  TaskPtr task;
};

}  // namespace

PartitionPtr gate_partition(ModulePtr scores, const std::vector<std::string>& names,
                            const std::vector<std::string>& rules, const std::vector<int>& columns,
                            bool calibrated) {
  return std::make_shared<Gate>(
      State{{{"names", names}, {"rules", rules}, {"columns", columns}, {"calibrated", calibrated}},
            {std::move(scores)}});
}

Tensor part_probabilities(Partition& partition, const Tensor& x) {
  if (Gate* gate = calibrated_gate(partition))
    return at::constant_pad_nd(gate->scores(x).to(at::kDouble).softmax(1), {0, 1});
  const int count = partition.size() + 1;
  return at::one_hot(partition.forward(x).remainder(count), count).to(at::kDouble);
}

ModulePtr distance_from_border(Partition& partition) {
  if (calibrated_gate(partition) == nullptr) return nullptr;
  return chain({partition.members()[0], std::make_shared<Lead>(State())});
}

Routes routes_of(Partition& partition, const Tensor& x) {
  Gate* gate = calibrated_gate(partition);
  if (gate == nullptr) return {partition.forward(x)};
  const auto [part, rival, lead] = Ranking(gate->scores(x));
  const Tensor share = lead.neg().sigmoid();
  const Tensor doubtful = share.select(1, 0).gt(kLeastDoubt).nonzero().select(1, 0);
  return {part.select(1, 0), doubtful, rival.select(1, 0).index_select(0, doubtful),
          share.index_select(0, doubtful).to(at::kDouble)};
}

bool hedges(const Task& task) {
  const Task::Traits traits = task.traits();
  return traits.logarithmic || (traits.residual && traits.degree == 2);
}

Tensor hedged(const Task& task, const Tensor& scores, const Routes& routes, const Tensor& rivals) {
  if (!hedges(task)) return scores;
  const bool logarithmic = task.traits().logarithmic;
  const auto mean = [&](const Tensor& values) { return logarithmic ? values.exp() : values; };
  const Tensor own = mean(scores.index_select(0, routes.doubtful));
  const Tensor between = own + (mean(rivals.to(at::kDouble)) - own) * routes.share;
  return scores.index_copy(0, routes.doubtful, logarithmic ? between.log() : between);
}

ModulePtr hedging(std::shared_ptr<ArchitopeModule> network, TaskPtr task) {
  return std::make_shared<Hedging>(std::move(network), std::move(task));
}

}  // namespace architope
