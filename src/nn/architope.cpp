#include <c10/util/ScopeExit.h>
#include <torch/csrc/jit/frontend/tracer.h>

#include "architope/nn.h"
#include "nn/archive.h"
#include "nn/tensors.h"

namespace architope {
namespace {

State architope_state(PartitionPtr partition, ModulePtr fallback,
                      const std::vector<ModulePtr>& parts) {
  TORCH_CHECK(partition && partition->size() == parts.size(),
              "ArchitopeModule: expected one module for each part, got ", parts.size());
  State state{{{"owners", Json::array()}}, {std::move(partition), std::move(fallback)}};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (!parts[i]) continue;
    state.settings["owners"].push_back(i);
    state.children.push_back(parts[i]);
  }
  state.parameters["betas"] = at::ones({std::ssize(parts) + 1}, at::kFloat);
  return state;
}

/// [slots, outputs]: each constant times its beta. A trace sees one table, where a branch for each
/// of thousands of parts would take its reader minutes to load.
Tensor constant_table(std::span<const ModulePtr> constants, const Tensor& betas,
                      const std::vector<int>& owners) {
  const auto resume = c10::make_scope_exit(torch::jit::tracer::pauseTracing());
  std::vector<Tensor> values;
  for (const ModulePtr& member : constants) values.push_back(member->buffers(false).at(0));
  const Tensor owned = betas.index_select(0, to_indices(owners).to(betas.device()) + 1);
  return at::stack(values) * at::cat({betas.slice(0, 0, 1), owned}).unsqueeze(1);
}

const bool kArchitopeRegistered = register_kind<ArchitopeModule>("architope");

}  // namespace

Partition::Partition(std::string kind, State state)
    : Module(std::move(kind), std::move(state)), names_(settings().at("names")) {}

std::string Partition::rule(int part) const {
  if (!settings().contains("rules")) return names_.at(part);
  return settings()["rules"].at(part);
}

ArchitopeModule::ArchitopeModule(PartitionPtr partition, ModulePtr fallback,
                                 const std::vector<ModulePtr>& parts)
    : ArchitopeModule(architope_state(std::move(partition), std::move(fallback), parts)) {}

ArchitopeModule::ArchitopeModule(State state)
    : Module("architope", std::move(state)),
      partition_(std::dynamic_pointer_cast<Partition>(members().at(0))),
      owners_(whole_numbers(settings().at("owners")).get<std::vector<int>>()) {
  TORCH_CHECK(partition_ && members().size() == owners_.size() + 2,
              "ArchitopeModule: expected a partition, f_0 and the parts' modules");
  std::vector<int> slots(partition_->size() + 1);
  for (int i = 0; i < owners_.size(); ++i) slots.at(owners_[i] + 1L) = i + 1;
  slots_ = to_indices(slots);
}

std::vector<ModulePtr> ArchitopeModule::parts() const {
  std::vector<ModulePtr> modules(partition_->size());
  for (std::size_t i = 0; i < owners_.size(); ++i) modules.at(owners_[i]) = members()[i + 2];
  return modules;
}

Tensor ArchitopeModule::forward(const Tensor& x) {
  return dispatch(x, owners_.empty() ? Tensor() : partition_->forward(x));
}

Tensor ArchitopeModule::dispatch(const Tensor& x, const Tensor& part) {
  const auto term = [&](int slot, const Tensor& rows) {
    return members()[slot + 1]->forward(rows) *
           betas().select(0, slot == 0 ? 0 : owners_[slot - 1] + 1);
  };
  // A trace records only what runs, so it must visit the parts that these rows leave empty.
  const bool tracing = torch::jit::tracer::isTracing();
  if (owners_.empty() || (!tracing && x.size(0) == 0)) return term(0, x);

  const Tensor slot_of = slots_.to(x.device()).index_select(0, part + 1);
  const auto networks = std::span(members()).subspan(1);
  if (std::ranges::all_of(networks, [](auto& network) { return network->kind() == "constant"; })) {
    return constant_table(networks, betas(), owners_).index_select(0, slot_of);
  }
  std::vector<std::int64_t> counts(owners_.size() + 1, 1);
  if (!tracing) {
    counts = to_vector<std::int64_t>(at::bincount(slot_of).cpu());
    if (counts.back() == x.size(0)) return term(std::ssize(counts) - 1, x);
  }
  std::vector<Tensor> rows, values;
  for (int slot = 0; slot < counts.size(); ++slot) {
    if (counts[slot] == 0) continue;
    rows.push_back(slot_of.eq(slot).nonzero().select(1, 0));
    values.push_back(term(slot, x.index_select(0, rows.back())));
  }
  const Tensor sorted = at::cat(values);
  return at::zeros_like(sorted).index_copy(0, at::cat(rows), sorted);
}

}  // namespace architope
