#pragma once

#include <torch/nn/module.h>

#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace architope {

using Tensor = at::Tensor;
using Json = nlohmann::json;

class Module;
using ModulePtr = std::shared_ptr<Module>;

/// All that a module is made of, and all that a model file keeps of it.
struct State {
  Json settings = Json::object();
  std::vector<ModulePtr> children;
  std::map<std::string, Tensor> buffers, parameters;
};

/// A torch module from [rows, inputs] to [rows, outputs] that can be rebuilt from its `State`.
///
/// A subclass may also register parameters, buffers and torch modules as usual. Its factory then
/// needs to restore only their shapes: values are copied in by name.
class Module : public torch::nn::Module {
 public:
  explicit Module(std::string kind, State state = {});

  virtual Tensor forward(const Tensor& x) = 0;

  /// The name under which its factory is registered.
  [[nodiscard]] const std::string& kind() const { return name(); }
  [[nodiscard]] const Json& settings() const { return settings_; }
  [[nodiscard]] const std::vector<ModulePtr>& members() const { return members_; }
  [[nodiscard]] State state() const;

  /// A deep copy. Modules that are shared inside the original are shared inside the copy.
  [[nodiscard]] ModulePtr copy() const;
  [[nodiscard]] std::shared_ptr<torch::nn::Module> clone(
      const std::optional<torch::Device>& device = std::nullopt) const override;

 protected:
  /// A buffer or parameter given in the `State`; undefined if there was none of that name.
  [[nodiscard]] const Tensor& tensor(const std::string& name) const;
  [[nodiscard]] virtual ModulePtr rebuilt(State state) const;

 private:
  ModulePtr copy(std::map<const Module*, ModulePtr>& copies) const;

  Json settings_;
  std::vector<ModulePtr> members_;
  std::map<std::string, Tensor> tensors_;
};

using Factory = std::function<ModulePtr(State)>;

/// Lets models that hold modules of this kind be copied and opened. Returns true.
bool register_kind(const std::string& kind, Factory factory);

template <class M>
bool register_kind(const std::string& kind) {
  return register_kind(kind, [](State state) { return std::make_shared<M>(std::move(state)); });
}

/// A module of a registered kind; any other kind is a DataError.
ModulePtr make_module(const std::string& kind, State state);

/// Any torch module with one tensor in and one out, such as `torch::nn::Linear(3, 1)`. It composes,
/// trains and clones; a model file needs a registered kind instead.
template <class Holder>
ModulePtr wrap(Holder holder) {
  struct Wrapped : Module {
    explicit Wrapped(Holder held)
        : Module("wrapped"), inner(register_module("inner", std::move(held))) {}
    Tensor forward(const Tensor& x) override { return inner->forward(x); }
    [[nodiscard]] ModulePtr rebuilt(State /*state*/) const override {
      using Inner = Holder::ContainedType;
      return std::make_shared<Wrapped>(Holder(std::dynamic_pointer_cast<Inner>(inner->clone())));
    }
    Holder inner;
  };
  return std::make_shared<Wrapped>(std::move(holder));
}

}  // namespace architope
