#include "cli/commands.h"
#include "report/terminal.h"

namespace architope::cli {
namespace {

void run_refit(Invocation& call) {
  const auto options = call.options<RefitOptions>();
  call.journal_for_output(call.arguments);
  const Model model = load_model(call.arguments[0]);
  const Table table = read_refit_table(model, options, call.context);
  call.print(refit_summary(refit(model, table, options, call.context)));
}

}  // namespace

const Command kRefit = {"refit",
                        {"MODEL", "DATA"},
                        "Update a model from recent rows, or retrain some parts alone",
                        "price.architope recent.csv --out newer.architope",
                        usual_options<RefitOptions>,
                        run_refit};

}  // namespace architope::cli
