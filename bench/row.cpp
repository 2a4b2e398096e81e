#include "architope/workflow.h"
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

double time_call(const std::string& data_file, const std::string& model_file,
                 const std::string& configuration) {
  const Table table = read_table(data_file);
  const auto model = configuration.empty() ? std::optional(load_model(model_file)) : std::nullopt;
  const Options options = model ? Options() : read_options(configuration);
  const double began = thread_seconds();
  model ? (void)model->predict(table) : (void)fit(table, options);
  return thread_seconds() - began;
}

}  // namespace architope::bench
