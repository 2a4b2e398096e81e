#include "features/pairs.h"

#include <fmt/format.h>

#include <bit>

#include "architope/nn.h"
#include "nn/fused.h"

namespace architope {
namespace {

/// The columns that a module pairs, and a figure for each pair.
struct PairModule : Module {
  PairModule(std::string kind, State state) : Module(std::move(kind), std::move(state)) {
    TORCH_CHECK(first.at.size() == second.at.size(),
                "expected as many first columns as second ones");
  }
  [[nodiscard]] bool loops(const Tensor& x) const {
    return may_loop<double>(x, std::max(first.width, second.width));
  }
  ColumnList first{tensor("first")}, second{tensor("second")};
  std::vector<double> figures = values_of<double>(tensor("figures"), first.at.size());
};

/// Its figures are 1 for a ratio and 0 for a difference.
struct Contrasts : PairModule {
  explicit Contrasts(State state) : PairModule("contrasts", std::move(state)) {}
  Tensor forward(const Tensor& x) override {
    const auto cell = [this](const double* row, std::int64_t j) {
      return pair_value(figures[j] > 0 ? Pair::Kind::ratio : Pair::Kind::difference,
                        row[first.at[j]], row[second.at[j]]);
    };
    if (loops(x)) return map_cells<double, double>(x, figures.size(), cell);
    const Tensor a = x.index_select(1, tensor("first")), b = x.index_select(1, tensor("second"));
    const Tensor value = at::where(tensor("figures").gt(0), a / b, a - b);
    return at::where(value.abs().lt(1e100), value, at::zeros_like(value) + NAN);
  }
};

/// Its figures are the second columns' numbers of labels. It gives the place of a row's `cross_key`
/// among the pair's own "keys", or -1. Those rise, and every pair has the same power of 2 of them.
struct Crosses : PairModule {
  explicit Crosses(State state) : PairModule("crosses", std::move(state)) {
    TORCH_CHECK(std::has_single_bit(each) && each * figures.size() == keys.size(),
                "crosses: expected a power of 2 of keys for each pair");
  }
  Tensor forward(const Tensor& x) override {
    const auto cell = [this](const double* row, std::int64_t j) {
      const double key = cross_key(row[first.at[j]], row[second.at[j]], figures[j]);
      const double* own = keys.data() + j * each;
      std::size_t at = 0;
      for (std::size_t step = each / 2; step > 0; step /= 2) at += own[at + step] <= key ? step : 0;
      return own[at] == key ? static_cast<double>(at) : -1;
    };
    if (loops(x)) return map_cells<double, double>(x, figures.size(), cell);
    const Tensor a = x.index_select(1, tensor("first")), b = x.index_select(1, tensor("second"));
    const Tensor zeros = at::zeros_like(a), &labels = tensor("figures");
    const Tensor key = at::where(a.ge(0), a + 1, zeros) * (labels + 1) +
                       at::where(b.ge(0).logical_and(b.lt(labels)), b + 1, zeros);
    const auto key_at = [&](const Tensor& at) {
      return at::embedding(tensor("keys"), (at + starts.to(x.device())).to(at::kLong)).select(2, 0);
    };
    Tensor at = zeros;
    for (std::size_t step = each / 2; step > 0; step /= 2) {
      const Tensor further = at + static_cast<double>(step);
      at = at::where(key_at(further).le(key), further, at);
    }
    return at::where(key_at(at).eq(key), at, zeros - 1);
  }
  std::vector<double> keys = to_vector<double>(tensor("keys"));
  std::size_t each = keys.size() / std::max<std::size_t>(figures.size(), 1);
  Tensor starts = at::arange(std::ssize(figures), at::kDouble) * static_cast<double>(each);
};

const bool kPairsRegistered =
    register_kind<Contrasts>("contrasts") && register_kind<Crosses>("crosses");

State state_of(const std::vector<Pair>& pairs, const std::vector<double>& figures) {
  std::vector<int> first, second;
  for (const Pair& pair : pairs) {
    first.push_back(pair.first);
    second.push_back(pair.second);
  }
  return {.buffers = {{"first", to_indices(first)},
                      {"second", to_indices(second)},
                      {"figures", to_tensor(figures)}}};
}

ModulePtr fit_crosses(const std::vector<Pair>& pairs, const Dataset& data, const Rows& rows,
                      std::vector<Input>& inputs) {
  const auto x = data.x.accessor<double, 2>();
  std::vector<double> figures;
  std::vector<std::vector<double>> keys;
  std::size_t each = 1;
  for (const auto& [kind, first, second] : pairs) {
    const double labels = figures.emplace_back(data.inputs[second].levels.size());
    std::vector<double> all;
    all.reserve(rows.size());
    for (const int row : rows) all.push_back(cross_key(x[row][first], x[row][second], labels));
    std::vector<double>& own = keys.emplace_back();
    for (const auto& [key, count] : Distribution(std::move(all)).counts()) {
      if (count >= kPooledRows) own.push_back(key);
    }
    each = std::max(each, std::bit_ceil(own.size()));
    inputs.push_back({{fmt::format("({} with {})", first, second), ColumnKind::category}});
    inputs.back().levels.resize(own.size());
  }
  std::vector<double> joined;
  for (const auto& own : keys) {
    joined.insert(joined.end(), own.begin(), own.end());
    joined.insert(joined.end(), each - own.size(), 1e300);
  }
  State state = state_of(pairs, figures);
  state.buffers["keys"] = to_tensor(joined).unsqueeze(1);
  return std::make_shared<Crosses>(std::move(state));
}

}  // namespace

PairedColumns fit_pairs(const std::vector<Pair>& pairs, const Dataset& data, const Rows& rows) {
  PairedColumns paired{data.inputs};
  std::vector<Pair> contrasts, crosses;
  std::vector<double> ratios;
  for (const Pair& pair : pairs)
    (pair.kind == Pair::Kind::cross ? crosses : contrasts).push_back(pair);
  for (const auto& [kind, first, second] : contrasts) {
    ratios.push_back(kind == Pair::Kind::ratio ? 1 : 0);
    paired.inputs.push_back(
        {{fmt::format("({} {} {})", first, ratios.back() > 0 ? "over" : "less", second)}});
  }
  std::vector<ModulePtr> members = {chain({})};
  if (!contrasts.empty())
    members.push_back(std::make_shared<Contrasts>(state_of(contrasts, ratios)));
  if (!crosses.empty()) members.push_back(fit_crosses(crosses, data, rows, paired.inputs));
  paired.module = concatenate(std::move(members));
  return paired;
}

}  // namespace architope
