#include <torch/csrc/jit/api/module.h>

#include <sstream>

#include "export/trace.h"

namespace architope {
namespace {

// Names and labels are attributes, so that no user's text is ever part of the source.
constexpr const char* kScript = R"(
def encode(self, numbers: Dict[str, Tensor], labels: Dict[str, List[str]]) -> List[Tensor]:
    columns: List[Tensor] = []
    for name in self.inputs:
        if name in self.codes:
            assert name in labels, "labels lacks the column " + name
            codes = self.codes[name]
            columns.append(torch.tensor([codes.get(label, -1.0) for label in labels[name]], dtype=7))
        else:
            assert name in numbers, "numbers lacks the column " + name
            columns.append(numbers[name].to(7).reshape(-1))
    return torch.stack(columns, 1).split(1024)

def forward(self, numbers: Dict[str, Tensor], labels: Dict[str, List[str]]) -> Tensor:
    out = torch.cat([self.traced(block) for block in self.encode(numbers, labels)])
    return out[:, :len(self.targets)]

def details(self, numbers: Dict[str, Tensor], labels: Dict[str, List[str]]) -> Tuple[Tensor, List[str], Tensor, Tensor]:
    out = torch.cat([self.traced_details(block) for block in self.encode(numbers, labels)])
    n = len(self.targets)
    indices: List[int] = out[:, n].long().tolist()
    return out[:, :n], [self.parts[i] for i in indices], out[:, n + 1:2 * n + 1], out[:, 2 * n + 1:]
)";

void add_method(torch::jit::Module& module, const std::string& name,
                const std::shared_ptr<torch::jit::Graph>& graph) {
  graph->insertInput(0, "self")->setType(module.type());
  module.type()->addMethod(module._ivalue()->compilation_unit()->create_function(
      c10::QualifiedName(*module.type()->name(), name), graph));
}

}  // namespace

std::string torchscript_bytes(const Model& model, double interval) {
  c10::List<std::string> inputs, targets;
  c10::Dict<std::string, c10::Dict<std::string, double>> codes;
  for (const Input& input : model.schema.inputs) {
    inputs.push_back(input.name);
    if (input.kind != ColumnKind::text) continue;
    c10::Dict<std::string, double> by_label;
    for (const std::string& level : input.levels) by_label.insert(level, by_label.size());
    by_label.insert("", NAN);
    codes.insert(input.name, by_label);
  }
  for (const auto& target : model.schema.targets) targets.push_back(target.name);

  torch::jit::Module module("Architope");
  const std::pair<const char*, c10::IValue> attributes[] = {
      {"training", false}, {"inputs", inputs},     {"targets", targets},
      {"codes", codes},    {"interval", interval}, {"parts", model.part_names()}};
  for (const auto& [name, value] : attributes) module.register_attribute(name, value.type(), value);
  const auto plain = trace_model(model, 0);
  add_method(module, "traced_details", interval > 0 ? trace_model(model, interval) : plain->copy());
  add_method(module, "traced", plain);
  module.define(kScript);
  std::ostringstream bytes;
  module.save(bytes);
  return std::move(bytes).str();
}

}  // namespace architope
