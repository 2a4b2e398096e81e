#include "architope/module.h"

#include <fmt/format.h>

#include "architope/error.h"

namespace architope {
namespace {

std::map<std::string, Factory>& factories() {
  static std::map<std::string, Factory> by_kind;
  return by_kind;
}

void copy_by_name(const std::string& kind, const std::map<std::string, Tensor>& from,
                  const std::map<std::string, Tensor>& to) {
  for (const auto& [name, tensor] : to) {
    const auto saved = from.find(name);
    if (saved == from.end() || saved->second.sizes() != tensor.sizes()) {
      throw DataError(fmt::format(
          R"(The saved "{}" module has no tensor "{}" of the shape that its factory makes.)", kind,
          name));
    }
    if (!saved->second.is_same(tensor)) tensor.set_data(saved->second.detach());
  }
}

}  // namespace

Module::Module(std::string kind, State state)
    : torch::nn::Module(std::move(kind)),
      settings_(std::move(state.settings)),
      members_(std::move(state.children)) {
  for (std::size_t i = 0; i < members_.size(); ++i) {
    TORCH_CHECK(members_[i] != nullptr, name(), ": member ", i, " is null");
    register_module(std::to_string(i), members_[i]);
  }
  for (auto& [key, value] : state.buffers) tensors_[key] = register_buffer(key, value);
  for (auto& [key, value] : state.parameters) tensors_[key] = register_parameter(key, value);
}

const Tensor& Module::tensor(const std::string& name) const {
  static const Tensor undefined;
  const auto found = tensors_.find(name);
  return found == tensors_.end() ? undefined : found->second;
}

State Module::state() const {
  State state{settings_, members_};
  const auto collect = [&](const torch::nn::Module& from, const std::string& prefix, bool deep) {
    for (const auto& item : from.named_buffers(deep)) state.buffers[prefix + item.key()] = *item;
    for (const auto& item : from.named_parameters(deep)) {
      if (item->defined()) state.parameters[prefix + item.key()] = *item;
    }
  };
  collect(*this, "", false);
  const auto children = named_children();
  for (std::size_t i = members_.size(); i < children.size(); ++i) {
    collect(*children[i].value(), children[i].key() + ".", true);
  }
  return state;
}

ModulePtr Module::rebuilt(State state) const { return make_module(kind(), std::move(state)); }

ModulePtr Module::copy(std::map<const Module*, ModulePtr>& copies) const {
  if (copies.contains(this)) return copies[this];
  State own = state();
  for (auto& child : own.children) child = child->copy(copies);
  for (auto& [key, value] : own.buffers) value = value.clone();
  for (auto& [key, value] : own.parameters) value = value.detach().clone();
  return copies[this] = rebuilt(std::move(own));
}

ModulePtr Module::copy() const {
  std::map<const Module*, ModulePtr> copies;
  ModulePtr result = copy(copies);
  for (const auto& [original, twin] : copies) {
    if (!original->is_training()) twin->eval();
  }
  return result;
}

std::shared_ptr<torch::nn::Module> Module::clone(const std::optional<torch::Device>& device) const {
  ModulePtr result = copy();
  if (device) result->to(*device);
  return result;
}

bool register_kind(const std::string& kind, Factory factory) {
  factories()[kind] = std::move(factory);
  return true;
}

ModulePtr make_module(const std::string& kind, State state) {
  const auto factory = factories().find(kind);
  if (factory == factories().end()) {
    throw DataError(fmt::format(
        R"(No module of the kind "{}" is known. Use a program that passes it to register_kind.)",
        kind));
  }
  const State saved{{}, {}, state.buffers, state.parameters};
  ModulePtr module = factory->second(std::move(state));
  const State made = module->state();
  copy_by_name(kind, saved.buffers, made.buffers);
  copy_by_name(kind, saved.parameters, made.parameters);
  return module;
}

}  // namespace architope
