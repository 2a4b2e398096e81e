#include "cli/commands.h"
#include "report/terminal.h"

namespace architope::cli {
namespace {

void run_evaluate(Invocation& call) {
  const auto options = call.options<EvaluateOptions>();
  call.check_side_outputs(call.arguments);
  const Model model = load_model(call.arguments[0]);
  const Json figures =
      evaluate(model, read_scored_table(model, options, call.context), options, call.context);
  call.print(options.json ? json_text(figures) : evaluation_summary(figures, *model.task));
}

}  // namespace

const Command kEvaluate = {"evaluate",
                           {"MODEL", "DATA"},
                           "Score a model on rows whose target is known",
                           "price.architope sold.csv --interval 0.9 --report report.html",
                           usual_options<EvaluateOptions>,
                           run_evaluate};

}  // namespace architope::cli
