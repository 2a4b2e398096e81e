#include "cli/commands.h"
#include "workflow/summaries.h"

namespace architope::cli {
namespace {

void run_evaluate(Invocation& call) {
  call.check_report(call.arguments);
  const Model model = load_model(call.arguments[0]);
  const Json figures = evaluate(model, read_scored_table(model, call.options, call.context),
                                call.options, call.context);
  call.print(call.options.json ? json_text(figures) : evaluation_summary(figures));
}

}  // namespace

const Command kEvaluate = {"evaluate",
                           {"MODEL", "DATA"},
                           "Score a model on rows whose target is known",
                           "price.architope sold.csv --interval 0.9 --report report.html",
                           run_evaluate};

}  // namespace architope::cli
