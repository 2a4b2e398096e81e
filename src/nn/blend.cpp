#include "nn/blend.h"

namespace architope {
namespace {

struct Terms {
  void add(const ModulePtr& module, double weight) {
    if (module->kind() == "blend") {
      for (std::size_t i = 0; i < module->members().size(); ++i) {
        add(module->members()[i], weight * module->settings()["weights"][i].get<double>());
      }
    } else if (const auto known = std::ranges::find(modules, module); known != modules.end()) {
      weights[known - modules.begin()] += weight;
    } else {
      modules.push_back(module);
      weights.push_back(weight);
    }
  }
  [[nodiscard]] ModulePtr sum() const {
    return modules.empty() ? nullptr : blend(modules, weights);
  }

  std::vector<ModulePtr> modules;
  std::vector<double> weights;
};

}  // namespace

ModulePtr flat_blend(const std::vector<ModulePtr>& members, std::span<const double> weights) {
  Terms terms;
  for (std::size_t i = 0; i < members.size(); ++i) terms.add(members[i], weights[i]);
  return terms.sum();
}

ModulePtr mean_of(const std::vector<ModulePtr>& members) {
  return blend(members, std::vector(members.size(), 1.0 / static_cast<double>(members.size())));
}

std::pair<ModulePtr, ModulePtr> split_blend(const ModulePtr& whole, const ModulePtr& other) {
  if (!other) return {whole, nullptr};
  Terms all, others, apart, shared;
  all.add(whole, 1);
  others.add(other, 1);
  for (std::size_t i = 0; i < all.modules.size(); ++i) {
    Terms& side = std::ranges::count(others.modules, all.modules[i]) > 0 ? shared : apart;
    side.add(all.modules[i], all.weights[i]);
  }
  return {apart.sum(), shared.sum()};
}

}  // namespace architope
