#pragma once

#include "base/random.h"
#include "nn/tensors.h"
#include "support/support.h"

namespace architope::test {

inline Column column_of(const std::string& name, int rows, const std::function<double(int)>& cell,
                        ColumnKind kind = ColumnKind::number) {
  Column column{{name, kind}};
  for (int row = 0; row < rows; ++row) column.values.push_back(cell(row));
  return column;
}

inline std::vector<double>& cells(Table& table, const std::string& name) {
  return std::ranges::find(table.columns, name, &Column::name)->values;
}

inline Table rows_of(Table table, const std::function<bool(int)>& keep) {
  for (Column& column : table.columns) {
    std::vector<double> kept;
    for (int row = 0; row < column.values.size(); ++row) {
      if (keep(row)) kept.push_back(column.values[row]);
    }
    column.values = kept;
  }
  return table;
}

/// `x` in [0, 1], and `y` from it and a standard normal draw.
inline Table line_table(int rows, const std::function<double(double, double)>& law, int seed = 1) {
  Random random(seed);
  const Column x = column_of("x", rows, [&](int) { return random.uniform(); });
  return {.columns = {x, column_of("y", rows,
                                   [&](int row) { return law(x.values[row], random.normal()); })}};
}

inline double mae_of(const Model& model, const Table& table) {
  return evaluate(model, table)["mae"];
}

/// Collects the notes of a run.
struct Notes {
  std::string text;
  Context context() {
    return {[this](const std::string& note) { text += note + "\n"; }};
  }
};

}  // namespace architope::test
