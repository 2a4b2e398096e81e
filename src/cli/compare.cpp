#include "cli/commands.h"
#include "workflow/summaries.h"

namespace architope::cli {

const Command kCompare = {
    "compare",
    {"[DATA]"},
    "Compare one network with a network for each part, on held-out rows",
    "houses.csv --target price --partition region --out results",
    [](Invocation& call) {
      if (call.options.out.empty()) throw UsageError("Name the folder to write with --out.");
      call.context.journal = std::filesystem::path(call.options.out) / "compare.journal";
      const auto models =
          compare(read_training_table(call.options, call.context), call.options, call.context);
      call.print(comparison_summary(models, call.options));
    }};

}  // namespace architope::cli
