#include "model/parts.h"
#include "partition/boxes.h"

namespace architope {
namespace {

/// Takes the divisions by date off `module`, and returns what served beyond the dates, or null.
ModulePtr peel_dates(ModulePtr& module, std::vector<PartModel::Dates>& dates) {
  ModulePtr beyond;
  std::vector<PartModel::Dates> found;
  while (const auto divided = std::dynamic_pointer_cast<ArchitopeModule>(module)) {
    const std::vector<Box> sides = boxes_of(*divided->partition());
    const Range before = sides.at(0).ranges.at(0), after = sides.at(1).ranges.at(0);
    found.insert(found.begin(), {before.column, before.high, std::nextafter(after.low, -INFINITY)});
    beyond = divided->parts().at(0);
    module = divided->fallback();
  }
  if (beyond) dates = found;
  return beyond;
}

std::vector<ModulePtr> parts_then_fallback(const ArchitopeModule& architope) {
  std::vector<ModulePtr> modules = architope.parts();
  modules.push_back(architope.fallback());
  return modules;
}

ModulePtr for_both_ends(const ModulePtr& spread) { return concatenate({spread, spread}); }

std::vector<PartModel> parts_of(const Model& model) {
  const std::vector<ModulePtr> networks = parts_then_fallback(*model.network);
  std::vector<ModulePtr> spreads(networks.size());
  spreads.back() = model.intervals.spread;
  const auto divided = std::dynamic_pointer_cast<ArchitopeModule>(model.intervals.spread);
  if (divided && divided->partition() == model.network->partition()) {
    spreads = parts_then_fallback(*divided);
  }
  std::vector<PartModel> parts(networks.size());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    PartModel& part = parts[i];
    part.beyond = peel_dates(part.base = networks[i], part.dates);
    if (const ModulePtr wider = peel_dates(part.spread = spreads[i], part.dates)) {
      part.widening = wider->settings().at("weights").at(0);
    }
    if (part.spread) part.spread = for_both_ends(part.spread);
  }
  return parts;
}

}  // namespace

void upgrade_format1(Model& model) {
  if (!model.intervals.spread) return;
  model.parts = parts_of(model);
  model.intervals.spread = for_both_ends(model.intervals.spread);
}

}  // namespace architope
