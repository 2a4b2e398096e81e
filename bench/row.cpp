#include "architope/model.h"
#include "bench.h"

namespace architope::bench {

double time_row(const std::string& model_file, const std::string& data_file) {
  const Model model = load_model(model_file);
  const Tensor x = encode(model.schema, read_table(data_file, model.read_options()));
  const std::vector<Tensor> rows = x.slice(0, 0, 1000).split(1);
  const double best = best_microseconds(3, 0.25, [&] {
    for (const Tensor& row : rows) std::ignore = model.predict(row);
  });
  return best / static_cast<double>(rows.size());
}

}  // namespace architope::bench
