#include "cli/commands.h"
#include "report/terminal.h"

namespace architope::cli {
namespace {

void run_fit(Invocation& call) {
  const auto options = call.options<Options>();
  call.journal_for_output({options.data, options.like});
  call.check_side_outputs({options.data, options.like});
  const Model model = fit(read_training_table(options, call.context), options, call.context);
  call.print(model_summary(model, false));
}

}  // namespace

const Command kFit = {"fit",
                      {"[DATA]"},
                      "Fit a model to a table",
                      "houses.csv --target price --out price.architope",
                      usual_options<Options>,
                      run_fit};

}  // namespace architope::cli
