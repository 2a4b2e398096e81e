#include "cli/commands.h"
#include "workflow/summaries.h"

namespace architope::cli {
namespace {

void run_export(Invocation& call) {
  const std::string& out = call.output(call.arguments);
  const Model model = load_model(call.arguments[0]);
  const double interval = call.options.interval > 0 ? call.options.interval : usual_interval(model);
  export_model(model, out, interval);
  call.print(export_summary(model, interval));
}

}  // namespace

const Command kExport = {"export",
                         {"MODEL"},
                         "Write a model as TorchScript (.pt) or ONNX (.onnx)",
                         "price.architope --out price.onnx",
                         run_export};

}  // namespace architope::cli
