#include "cli/commands.h"
#include "report/terminal.h"

namespace architope::cli {
namespace {

void run_inspect(Invocation& call) {
  const auto options = call.options<InspectOptions>();
  const Model model = load_model(call.arguments[0]);
  call.print(options.json ? json_text(inspect(model)) : model_summary(model, true));
}

}  // namespace

const Command kInspect = {"inspect",
                          {"MODEL"},
                          "Show a model's columns, parts, settings and errors",
                          "price.architope",
                          usual_options<InspectOptions>,
                          run_inspect};

}  // namespace architope::cli
