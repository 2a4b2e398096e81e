#include "problem/leaks.h"
#include "base/message.h"

namespace architope {
namespace {

constexpr std::size_t kMostSummands = 5;

/// Columns of mean 0 and length 1, with missing values at the mean.
Tensor unit_columns(const Tensor& x) {
  const Tensor centred = (x - x.nanmean(0)).nan_to_num(0);
  return centred / centred.square().sum(0).sqrt().clamp_min(1e-300);
}

/// Whether rows in the order of `x` have targets in order, or rows of one label one target.
bool determines(const Input& input, const Tensor& x, const Tensor& y) {
  const auto [sorted, order] = x.nan_to_num(-1).sort(true, 0, false);
  const Tensor steps = y.index_select(0, order).diff(), ties = sorted.diff().eq(0);
  const double tied = ties.sum().item<double>(), size = static_cast<double>(steps.size(0));
  const double broken = (ties & steps.ne(0)).sum().item<double>();
  if (input.kind == ColumnKind::category) return tied > 0.8 * size && broken == 0;
  const double against =
      std::min(steps.gt(0).sum().item<double>(), steps.lt(0).sum().item<double>());
  return broken + against <= 0.002 * size;
}

/// The columns of the least-squares fit that matter, if they are few and leave next to nothing.
std::vector<int> summands(const Tensor& x, const Tensor& y) {
  if (x.size(1) == 0 || x.size(0) < 5 * x.size(1)) return {};
  const Tensor a = unit_columns(x), b = unit_columns(y.unsqueeze(1));
  const Tensor weights =
      at::linalg_solve(a.t().mm(a) + 1e-10 * at::eye(a.size(1), a.options()), a.t().mm(b));
  const Tensor matter = weights.abs().gt(0.003);
  const auto found = to_vector<int>(matter.nonzero().select(1, 0));
  const bool exact = (a.mm(weights * matter) - b).square().sum().item<double>() < 1e-4;
  return exact && found.size() <= kMostSummands ? found : std::vector<int>();
}

}  // namespace

std::vector<std::string> leak_warnings(const Problem& problem) {
  const Rows rows = sample_rows(problem.train, 3000, 0);
  if (rows.size() < 15) return {};
  const auto& inputs = problem.schema.inputs;
  const Tensor x = problem.encoded(rows);
  const auto columns = indices(std::ssize(inputs));
  const auto numbers =
      those_where(columns, [&](int j) { return inputs[j].kind != ColumnKind::category; });
  std::vector<std::string> warnings;
  for (int k = 0; k < problem.schema.targets.size(); ++k) {
    const Tensor y = take_rows(problem.data.y, rows).select(1, k);
    if (y.ne(y.median()).sum().item<double>() < 0.05 * static_cast<double>(rows.size())) continue;
    auto culprits =
        those_where(columns, [&](int j) { return determines(inputs[j], x.select(1, j), y); });
    const bool alone = !culprits.empty();
    for (const int i :
         alone ? std::vector<int>() : summands(x.index_select(1, to_indices(numbers)), y)) {
      culprits.push_back(numbers[i]);
    }
    if (culprits.empty()) continue;
    std::vector<std::string> names;
    names.reserve(culprits.size());
    for (const int j : culprits) names.push_back(inputs[j].name);
    warnings.push_back(message(
        R"(Warning: "{}" follows exactly from {}"{}". If that is not known when you predict, the )"
        R"(errors below mean nothing: pass --drop "{}".)",
        problem.schema.targets[k].name, alone || names.size() == 1 ? "" : "a weighted sum of ",
        fmt::join(names, alone ? R"(", and from ")" : R"(" and ")"), fmt::join(names, ",")));
  }
  return warnings;
}

}  // namespace architope
