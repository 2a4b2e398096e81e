#include "cli/commands.h"
#include "workflow/summaries.h"

namespace architope::cli {
namespace {

void run_fit(Invocation& call) {
  const Options& options = call.options;
  call.journal_for_output({options.data, options.like});
  call.check_report({options.data, options.like});
  const Model model = fit(read_training_table(options, call.context), options, call.context);
  call.print(model_summary(inspect(model), false));
}

}  // namespace

const Command kFit = {"fit",
                      {"[DATA]"},
                      "Fit a model to a table",
                      "houses.csv --target price --out price.architope",
                      run_fit};

}  // namespace architope::cli
