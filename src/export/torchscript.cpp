#include <torch/csrc/jit/api/module.h>

#include <sstream>

#include <clocale>
#include <mutex>
#include "export/trace.h"
#include "model/predictor.h"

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
    return out[:, self.columns["prediction"][0]:self.columns["prediction"][1]]

def outputs(self, numbers: Dict[str, Tensor], labels: Dict[str, List[str]]) -> Dict[str, Tensor]:
    out = torch.cat([self.traced_details(block) for block in self.encode(numbers, labels)])
    return {name: out[:, self.columns[name][0]:self.columns[name][1]] for name in self.columns}

def details(self, numbers: Dict[str, Tensor], labels: Dict[str, List[str]]) -> Tuple[Tensor, List[str], Tensor, Tensor]:
    out = self.outputs(numbers, labels)
    none = out["part"][:, :0]
    indices: List[int] = out["part"][:, 0].long().tolist()
    return out["prediction"], [self.parts[i] for i in indices], out.get("lower", none), out.get("upper", none)
)";

/// LibTorch prints a module's source through streams of the global locale, which may write 0,5 or
/// 1.024. If it does, this puts plain numbers in their place for as long as it lives.
class PlainNumbers {
 public:
  PlainNumbers() {
    const auto& marks = std::use_facet<std::numpunct<char>>(hosts_);
    if (marks.decimal_point() == '.' && marks.grouping().empty()) return;
    c_locale_ = std::setlocale(LC_ALL, nullptr);
    std::locale::global(hosts_.combine<std::numpunct<char>>(std::locale::classic()));
  }
  ~PlainNumbers() {
    if (c_locale_.empty()) return;
    std::locale::global(hosts_);  // This sets C's locale too, which the host may have set apart.
    std::setlocale(LC_ALL, c_locale_.c_str());
  }
  PlainNumbers(const PlainNumbers&) = delete;
  PlainNumbers& operator=(const PlainNumbers&) = delete;

 private:
  static inline std::mutex mutex;
  std::scoped_lock<std::mutex> lock_{mutex};
  std::locale hosts_;
  std::string c_locale_;
};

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
    if (input.kind != ColumnKind::category) continue;
    c10::Dict<std::string, double> by_label;
    for (const std::string& level : input.levels) by_label.insert(level, by_label.size());
    by_label.insert("", NAN);
    codes.insert(input.name, by_label);
  }
  for (const auto& target : model.schema.targets) targets.push_back(target.name);
  c10::Dict<std::string, c10::List<std::int64_t>> columns;
  for (const auto& [name, first, count] : outputs_of(model, interval > 0)) {
    columns.insert(name, c10::List<std::int64_t>({first, first + count}));
  }

  const PlainNumbers plain_numbers;
  torch::jit::Module module("Architope");
  const std::pair<const char*, c10::IValue> attributes[] = {
      {"training", false},    {"inputs", inputs},
      {"targets", targets},   {"codes", codes},
      {"interval", interval}, {"parts", model.part_names()},
      {"columns", columns},   {"classes", model.task->classes()}};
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
