#include "nn/embedded.h"

#include <c10/util/ScopeExit.h>
#include <torch/csrc/jit/frontend/tracer.h>

#include "nn/archive.h"
#include "nn/fused.h"

namespace architope {
namespace {

State embedded_state(const kernels::Embedding& embedding, ModulePtr network, const Tensor& table) {
  State state{{{"lookups", Json::array()}}, {std::move(network)}};
  for (const auto& [column, offset, rows, scale, gain] : embedding.lookups) {
    state.settings["lookups"].push_back({column, rows, scale, gain});
  }
  state.parameters["table"] =
      table.defined() ? table : at::zeros({embedding.rows(), embedding.size}, at::kFloat);
  return state;
}

const bool kEmbeddedRegistered = register_kind<Embedded>("embedded");

}  // namespace

Embedded::Embedded(const kernels::Embedding& embedding, ModulePtr network, const Tensor& table)
    : Embedded(embedded_state(embedding, std::move(network), table)) {}

Embedded::Embedded(State state) : Module("embedded", std::move(state)) {
  TORCH_CHECK(
      members().size() == 1 && table().defined() && table().dim() == 2 && table().numel() > 0,
      "Embedded: expected a network and a table");
  embedding_.size = static_cast<int>(table().size(1));
  for (const Json& lookup : settings().at("lookups")) {
    const int column = whole_numbers(lookup.at(0)), rows = whole_numbers(lookup.at(1));
    const int next = embedding_.columns();
    TORCH_CHECK((column == next || (next > 0 && column == next - 1)) && rows >= 2 &&
                    rows <= table().size(0) - embedding_.rows(),
                "Embedded: expected lookups in the order of their columns, within the table");
    const auto factor = [&](int at) {
      return static_cast<float>(std::clamp(lookup.at(at).get<double>(), 0.0, 1e9));
    };
    embedding_.lookups.push_back({column, embedding_.rows(), rows, factor(2), factor(3)});
  }
  TORCH_CHECK(embedding_.rows() == table().size(0), "Embedded: the lookups do not fill the table");
}

Tensor Embedded::vectors(const Tensor& positions) const {
  Tensor columns, scales, lasts, befores, offsets, owners;
  {
    const auto resume = c10::make_scope_exit(torch::jit::tracer::pauseTracing());
    const auto field = [&](auto member) {
      std::vector<float> values;
      values.reserve(embedding_.lookups.size());
      for (const auto& lookup : embedding_.lookups) values.push_back(lookup.*member);
      return to_tensor(values).to(positions.device());
    };
    using Lookup = kernels::Embedding::Lookup;
    columns = field(&Lookup::column).to(at::kLong);
    scales = field(&Lookup::scale);
    lasts = field(&Lookup::rows) - 1;
    befores = lasts - 1;
    offsets = field(&Lookup::offset).to(at::kLong);
    owners = (at::one_hot(columns).t() * field(&Lookup::gain)).contiguous();
  }
  const Tensor at = (positions.index_select(1, columns) * scales).clamp_min(0).minimum(lasts);
  const Tensor whole = at.floor().minimum(befores), next = (at - whole).unsqueeze(2);
  const Tensor row = whole.to(at::kLong) + offsets;
  const Tensor each =
      at::embedding(table(), row) * (next.neg() + 1) + at::embedding(table(), row + 1) * next;
  return owners.matmul(each).flatten(1);  // [columns, lookups] x [rows, lookups, size]
}

Tensor Embedded::forward(const Tensor& x) {
  const int columns = embedding_.columns();
  if (may_loop<float>(x, columns) && table().scalar_type() == at::kFloat) {
    const auto plain = static_cast<int>(x.size(1) - columns);
    const Tensor inputs = new_rows<float>(x.size(0), embedding_.width() + plain);
    kernels::embed_rows(embedding_, table().const_data_ptr<float>(), x.const_data_ptr<float>(),
                        x.size(0), plain, inputs.data_ptr<float>());
    return network()->forward(inputs);
  }
  return network()->forward(at::cat({vectors(x.slice(1, -columns)), x.slice(1, 0, -columns)}, 1));
}

ModulePtr with_embedding(const kernels::Embedding& embedding, ModulePtr network,
                         const Tensor& table) {
  if (embedding.lookups.empty()) return network;
  return std::make_shared<Embedded>(embedding, std::move(network), table);
}

}  // namespace architope
