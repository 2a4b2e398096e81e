#include "cli/commands.h"
#include "report/terminal.h"

namespace architope::cli {

const Command kCompare = {"compare",
                          {"[DATA]"},
                          "Compare one network with a network for each part, on held-out rows",
                          "houses.csv --target price --partition region --out results",
                          usual_options<Options>,
                          [](Invocation& call) {
                            const auto options = call.options<Options>();
                            if (options.out.empty())
                              throw UsageError("Name the folder to write with --out.");
                            call.context.journal =
                                std::filesystem::path(options.out) / "compare.journal";
                            const auto models = compare(read_training_table(options, call.context),
                                                        options, call.context);
                            call.print(comparison_summary(models, options));
                          }};

}  // namespace architope::cli
