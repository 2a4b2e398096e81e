#include "model/explain.h"

#include "base/random.h"
#include "features/schema.h"
#include "model/predictor.h"

namespace architope {

Tensor typical_rows(const std::vector<Input>& inputs, const Tensor& x,
                    const std::vector<Rows>& lists) {
  const auto typical = [&](const Rows& rows) {
    const Rows sample = sample_rows(rows, 5000, 0);
    std::vector<double> row;
    for (int j = 0; j < inputs.size(); ++j) {
      const Distribution values(column_at(x, j, sample));
      const auto counts = values.counts();
      const auto commonest =
          std::ranges::max_element(counts, {}, [](auto& entry) { return entry.second; });
      const bool text = inputs[j].kind == ColumnKind::category;
      row.push_back(values.sorted().size() < kPooledRows ? NAN
                    : text ? (commonest->second < kPooledRows ? -1 : commonest->first)
                           : values.pooled(0.5));
    }
    return to_tensor(row);
  };
  Rows all;
  for (const Rows& rows : lists) all.insert(all.end(), rows.begin(), rows.end());
  const Tensor overall = typical(all);
  std::vector<Tensor> rows;
  rows.reserve(lists.size());
  for (const Rows& list : lists)
    rows.push_back(list.size() < kPooledRows ? overall : typical(list));
  return at::stack(rows);
}

std::string importance_metric(const Task& task) {
  const std::string figure = task.main_metric();
  return task.traits().residual || figure == "rmse" ? "mae" : figure;
}

Tensor permutation_rises(const Model& model, const Tensor& x, const Tensor& y, const Tensor& part,
                         int threads) {
  const auto parts = to_vector<int>(part);
  std::map<int, Rows> by_part;
  for (int row = 0; row < parts.size(); ++row) by_part[parts[row]].push_back(row);
  Rows donors(parts.size());
  for (auto& [index, rows] : by_part) {
    Random(index).shuffle(rows);
    for (std::size_t i = 0; i < rows.size(); ++i) donors[rows[i]] = rows[(i + 1) % rows.size()];
  }
  const std::string figure = importance_metric(*model.task);
  const auto error = [&](const Tensor& rows) {
    const Prediction prediction = model.predict(rows, 0, threads);
    return figure == "mae" ? (prediction.values - y).abs().mean(1)
                           : model.task->metrics(linked(model, prediction), y).at(figure);
  };
  const Tensor before = error(x), shuffled = take_rows(x, donors), changed = x.clone();
  std::vector<Tensor> rises(x.size(1));
  for (const auto& [name, own] : inputs_by_column(model.schema.inputs)) {
    for (const int j : own) changed.select(1, j).copy_(shuffled.select(1, j));
    const Tensor rise = error(changed) - before;
    for (const int j : own) {
      rises[j] = rise;
      changed.select(1, j).copy_(x.select(1, j));
    }
  }
  return at::stack(rises, 1);
}

Tensor by_column(const Model& model, const Tensor& shares) {
  std::vector<Tensor> sums;
  for (const auto& [name, own] : inputs_by_column(model.schema.inputs))
    sums.push_back(shares.index_select(1, to_indices(own)).sum(1));
  return at::stack(sums, 1);
}

// Shapley values, sampled: the columns change from the typical row's to the row's own, one at a
// time, in a few orders and in their reverses. Each such path adds up to the whole difference.
Tensor Model::explain(const Tensor& x, int threads) const {
  if (!typical.defined())
    throw DataError("This model was not fitted to rows, so it has no typical one.");
  const int columns = static_cast<int>(x.size(1)), paths = columns <= 16 ? 4 : 2;
  const Prediction whole = predict(x, 0, threads);
  const Tensor own = linked(*this, whole);
  const auto explained = [&](const Tensor& rows) {
    return task->explained(linked(*this, predict(rows, 0, threads)), own);
  };
  const Tensor start = typical.index_select(0, whole.part), base = explained(start);
  Tensor shares = at::zeros({x.size(0), columns, whole.values.size(1)}, at::kDouble);
  std::vector<int> order = indices(columns);
  for (int path = 0; path < paths; ++path) {
    path % 2 == 0 ? Random(path).shuffle(order) : std::reverse(order.begin(), order.end());
    const Tensor mixed = start.clone();
    Tensor before = base;
    for (const int j : order) {
      mixed.select(1, j).copy_(x.select(1, j));
      const Tensor after = j == order.back() ? task->explained(own, own) : explained(mixed);
      shares.select(1, j).add_(after - before, 1.0 / paths);
      before = after;
    }
  }
  return shares;
}

}  // namespace architope
