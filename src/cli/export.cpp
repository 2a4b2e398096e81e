#include "cli/commands.h"
#include "report/terminal.h"

namespace architope::cli {
namespace {

void run_export(Invocation& call) {
  const auto options = call.options<ExportOptions>();
  const std::string out = call.output(call.arguments);
  const Model model = load_model(call.arguments[0]);
  const double interval = options.interval > 0 ? options.interval : usual_interval(model);
  export_model(model, out, interval);
  call.print(export_summary(model, interval));
}

}  // namespace

const Command kExport = {"export",
                         {"MODEL"},
                         "Write a model as TorchScript (.pt) or ONNX (.onnx)",
                         "price.architope --out price.onnx",
                         usual_options<ExportOptions>,
                         run_export};

}  // namespace architope::cli
