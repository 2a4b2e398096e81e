#include <torch/csrc/jit/api/module.h>

#include <sstream>

#include <clocale>
#include <mutex>
#include "architope/options.h"
#include "export/trace.h"
#include "features/labels.h"
#include "features/schema.h"
#include "features/words.h"
#include "model/predictor.h"

namespace architope {
namespace {

// Names and labels are attributes, so that no user's text is ever part of the source.
constexpr const char* kScript = R"(
def scores(self, name: str, texts: List[str]) -> Tensor:
    spellings, pairs, weights = self.spellings[name], self.pairs[name], self.weights[name]
    terms: List[int] = []
    rows: List[int] = []
    for row, text in enumerate(texts):
        for mark in self.marks:
            text = text.replace(mark, " ")
        before = 0
        for word in text.split(" "):
            if word != "":
                term = spellings.get(word, 0)
                terms.extend([term, pairs.get(before * self.pair_factor + term, 0)])
                rows.extend([row, row])
                before = term
    each = weights[torch.tensor(terms, dtype=4)].to(7)
    sums = each.new_zeros([len(texts), each.size(1)]).index_add(0, torch.tensor(rows, dtype=4), each)
    empty = torch.tensor([text == "" for text in texts], dtype=11).unsqueeze(1)
    return (sums[:, 1:] / (sums[:, :1] + self.least_square).sqrt()).masked_fill(empty, float("nan"))

def encode(self, numbers: Dict[str, Tensor], labels: Dict[str, List[str]]) -> List[Tensor]:
    columns: List[Tensor] = []
    for name in self.inputs:
        if name in self.codes or name in self.weights:
            assert name in labels, "labels lacks the column " + name
            if name in self.codes:
                codes = self.codes[name]
                columns.append(torch.tensor([codes.get(label, -1.0) for label in labels[name]], dtype=7))
        else:
            assert name in numbers, "numbers lacks the column " + name
            columns.append(numbers[name].to(7).reshape(-1))
    for name in self.weights:
        columns.extend(self.scores(name, labels[name]).unbind(1))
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

template <class Key, class Value>
c10::Dict<Key, Value> dictionary(const auto& entries) {
  c10::Dict<Key, Value> result;
  for (const auto& [key, value] : std::map<Key, Value>(entries.begin(), entries.end()))
    result.insert(key, value);
  return result;
}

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
  c10::Dict<std::string, c10::Dict<std::string, std::int64_t>> spellings;
  c10::Dict<std::string, c10::Dict<std::int64_t, std::int64_t>> pairs;
  c10::Dict<std::string, Tensor> weights;
  for (const auto& [name, own] : inputs_by_column(model.schema.inputs)) inputs.push_back(name);
  for (const Input& input : model.schema.inputs) {
    if (input.words && input.score == 0) {
      spellings.insert(input.source, dictionary<std::string, std::int64_t>(input.words->spellings));
      pairs.insert(input.source, dictionary<std::int64_t, std::int64_t>(input.words->pairs));
      weights.insert(input.source, input.words->weights);
    }
    if (input.kind != ColumnKind::category) continue;
    codes.insert(input.name, dictionary<std::string, double>(level_spellings(input)));
    codes.at(input.name).insert("", NAN);
  }
  for (const auto& target : model.schema.targets) targets.push_back(target.name);
  c10::Dict<std::string, c10::List<std::int64_t>> columns;
  for (const auto& [name, first, count] : outputs_of(model, interval > 0)) {
    columns.insert(name, c10::List<std::int64_t>({first, first + count}));
  }

  const PlainNumbers plain_numbers;
  torch::jit::Module module("Architope");
  const std::pair<const char*, c10::IValue> attributes[] = {
      {"training", false},
      {"inputs", inputs},
      {"targets", targets},
      {"codes", codes},
      {"interval", interval},
      {"parts", model.part_names()},
      {"columns", columns},
      {"classes", model.task->classes()},
      {"spellings", spellings},
      {"pairs", pairs},
      {"weights", weights},
      {"marks", Names(kWordMarks.begin(), kWordMarks.end())},
      {"pair_factor", Words::kPairFactor},
      {"least_square", Words::kLeastSquare}};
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
