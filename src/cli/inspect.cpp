#include "cli/commands.h"
#include "workflow/summaries.h"

namespace architope::cli {
namespace {

void run_inspect(Invocation& call) {
  const Json inspection = inspect(load_model(call.arguments[0]));
  call.print(call.options.json ? json_text(inspection) : model_summary(inspection, true));
}

}  // namespace

const Command kInspect = {"inspect",
                          {"MODEL"},
                          "Show a model's columns, parts, settings and errors",
                          "price.architope",
                          run_inspect};

}  // namespace architope::cli
