#include "model/parts.h"

#include "nn/blend.h"
#include "partition/boxes.h"

namespace architope {
namespace {

/// `inside` within all the `dates`, and `outside`, unless it is null, beyond any.
ModulePtr divided_by_dates(const std::vector<PartModel::Dates>& dates,
                           const std::vector<Input>& inputs, ModulePtr inside,
                           const ModulePtr& outside) {
  if (!outside) return inside;
  for (const auto& [j, low, high] : dates) {
    const PartitionPtr beyond = box_partition(
        {{"beyond", {{j, Range().low, low}}}, {"beyond", {{j, point_range(j, high).high}}}},
        inputs);
    inside = std::make_shared<ArchitopeModule>(beyond, inside, std::vector{outside});
  }
  return inside;
}

}  // namespace

std::vector<PartModel::Dates> dates_of(const std::vector<Input>& inputs, int time) {
  std::vector<PartModel::Dates> dates;
  for (int j = 0; j < inputs.size(); ++j) {
    if (inputs[j].kind == ColumnKind::date || j == time)
      dates.push_back({j, inputs[j].low, inputs[j].high});
  }
  return dates;
}

void compose_parts(Model& model, const PartitionPtr& partition) {
  std::vector<ModulePtr> networks, spreads;
  for (const PartModel& part : model.parts) {
    const auto divided = [&](const ModulePtr& inside, const ModulePtr& outside) {
      return inside ? divided_by_dates(part.dates, model.schema.inputs, inside, outside) : nullptr;
    };
    networks.push_back(
        divided(part.correction ? flat_blend({part.base, part.correction}, {{1, 1}}) : part.base,
                part.beyond));
    const bool widens = part.spread && part.widening > 1;
    ModulePtr wider = widens ? blend({part.spread}, {{part.widening}}) : nullptr;
    if (wider && part.drift) wider = flat_blend({wider, part.drift}, {{1, 1}});
    spreads.push_back(divided(part.spread, wider));
  }
  const auto by_part = [&](std::vector<ModulePtr> modules) {
    const ModulePtr fallback = modules.back();
    modules.pop_back();
    const auto architope = std::make_shared<ArchitopeModule>(partition, fallback, modules);
    architope->eval();
    return architope;
  };
  model.network = by_part(networks);
  model.intervals.spread = spreads.back() ? by_part(spreads) : nullptr;
}

}  // namespace architope
